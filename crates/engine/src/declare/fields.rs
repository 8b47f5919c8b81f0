//! Turning field declarations into a [`Layout`] for the engine and a shape for scripts.
//!
//! A shape is the declaration with its columns filled in. `sdk/src/runtime/shapes.ts` gives its
//! type.

use serde_json::{Value, json};

use super::AXES;
use super::init::{scalar_value, stream_lists};
use super::json::{Node, Result};
use crate::schema::{Column, Layout, ListColumn, ListForm, Visibility};
use crate::{Rows, Scalar, limits};

const MOST_COLUMNS: usize = 4096;
const DEEPEST_LISTS: usize = 8;

/// Where fields are being declared, which decides what they may be.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub input: bool,
    pub visibility: Visibility,
    /// Whether its entity can have an owner, and whether the game has teams.
    pub owned: bool,
    pub teams: bool,
    pub may_hide: bool,
    pub may_score: bool,
    pub may_save: bool,
    /// Inherited from a struct that is marked `smooth`.
    pub smooth: bool,
    /// How many lists enclose the field.
    pub depth: usize,
}

impl Place {
    pub const PLAIN: Place = Place {
        input: false,
        visibility: Visibility::Public,
        owned: false,
        teams: false,
        may_hide: false,
        may_score: false,
        may_save: false,
        smooth: false,
        depth: 0,
    };
    pub const INPUT: Place = Place { input: true, ..Place::PLAIN };
    pub const HIDDEN: Place = Place { visibility: Visibility::Host, ..Place::PLAIN };
    pub const FOR_OWNER: Place = Place { visibility: Visibility::Owner, ..Place::PLAIN };

    /// The fields of a kind, of the seat or of the room.
    pub fn state(owned: bool, may_score: bool, teams: bool) -> Place {
        Place { may_hide: true, owned, may_score, teams, ..Place::PLAIN }
    }

    /// This place, with the `visibility` that a field gives itself and its members.
    fn narrowed(self, given: &Node) -> Result<Place> {
        let Some(given) = given.clone().given() else { return Ok(self) };
        let Some(&(_, visibility)) =
            Visibility::NAMED.iter().find(|(name, _)| given.value == *name)
        else {
            return given.expected("'public', 'owner', 'team', 'results' or 'host'");
        };
        match visibility {
            _ if !self.may_hide => given.error("works only on the fields of a kind, `seat` or `shared`, and not inside a list or a map"),
            _ if self.visibility != Visibility::Public && self.visibility != visibility => {
                given.error("differs from that of the struct around it")
            }
            Visibility::Owner | Visibility::Team if !self.owned => {
                given.error("needs an owner, and `shared` has none; declare the field under `seat`")
            }
            Visibility::Team if !self.teams => given.error("needs `teams` in the game"),
            _ => Ok(Place { visibility, ..self }),
        }
    }
}

/// A layout that is being built.
#[derive(Default)]
pub(super) struct Fields {
    pub layout: Layout,
    /// The name and word of the field marked `score`.
    pub score: Option<(String, u16)>,
}

impl Fields {
    /// Adds an object of fields, and returns their shape as one struct.
    pub fn add_all(&mut self, fields: &Node, place: Place) -> Result<Value> {
        self.add_struct("", fields, None, place)
    }

    /// Adds an object of fields whose columns' names start with `prefix`.
    pub fn add_prefixed(&mut self, prefix: &str, fields: &Node, place: Place) -> Result<Value> {
        let (words, lists) = (self.layout.words.len(), self.layout.lists.len());
        let shape = self.add_all(fields, place)?;
        let word_names = self.layout.words[words..].iter_mut().map(|column| &mut column.name);
        let list_names = self.layout.lists[lists..].iter_mut().map(|column| &mut column.name);
        word_names.chain(list_names).for_each(|name| name.insert_str(0, prefix));
        Ok(shape)
    }

    /// Adds one column that the engine owns.
    pub fn add_word(&mut self, name: &str, scalar: Scalar, place: Place) {
        let Place { smooth, visibility, .. } = place;
        self.layout.words.push(Column {
            name: name.into(),
            scalar,
            choices: Vec::new(),
            init: 0,
            smooth,
            visibility,
        });
    }

    /// Adds one field and returns its shape. `given` overrides its `init`.
    pub fn add(
        &mut self,
        name: &str,
        field: &Node,
        given: Option<Node>,
        mut place: Place,
    ) -> Result<Value> {
        let Some(type_name) = field.value["type"].as_str() else {
            return field.expected("a field type, such as f.u8() or f.text(20)");
        };
        field.only(&[
            "type",
            "init",
            "score",
            "smooth",
            "saved",
            "visibility",
            "max",
            "of",
            "values",
            "fields",
        ])?;
        if field.get("max").given().is_some() && !matches!(type_name, "text" | "list" | "map") {
            return field.get("max").error("works only on an argument or a pick under `ai`");
        }
        place = place.narrowed(&field.get("visibility"))?;
        if field.get("saved").flag()? && !place.may_save {
            return field.error("cannot be `saved`: only a field directly under `seat` can");
        }
        let init = given.or(field.get("init").given());
        let blends =
            !matches!(type_name, "bit" | "tick" | "ref" | "oneOf" | "text" | "list" | "map");
        if field.get("smooth").flag()? && (!blends || place.depth > 0 || place.input) {
            return field
                .error("cannot be `smooth`: only numbers, angles and vectors outside lists can");
        }
        place.smooth = blends && (place.smooth || field.get("smooth").flag()?);

        let (word, list) = (self.layout.words.len(), self.layout.lists.len());
        let mut shape = match type_name {
            "struct" => self.add_struct(name, &field.get("fields"), init, place)?,
            "vec" | "dir" | "vec3" | "dir3" => self.add_vector(name, type_name, init, place)?,
            "text" | "list" | "map" if place.input => {
                return field.error("cannot be input; send it with a command");
            }
            "text" | "list" | "map" => self.add_list(name, field, init, place)?,
            _ => self.add_scalar(name, field, init, place)?,
        };
        if field.get("score").flag()? {
            self.mark_score(name, field, word, place)?;
        }
        if self.layout.words.len() + self.layout.lists.len() > MOST_COLUMNS {
            return field.error(format!("is one too many: a row holds {MOST_COLUMNS} values"));
        }
        self.locate(&mut shape, name, (word, list));
        Ok(shape)
    }

    fn locate(&self, shape: &mut Value, name: &str, (word, list): (usize, usize)) {
        shape["name"] = name.into();
        shape["word"] = word.into();
        shape["words"] = (self.layout.words.len() - word).into();
        shape["list"] = list.into();
        shape["lists"] = (self.layout.lists.len() - list).into();
    }

    fn mark_score(&mut self, name: &str, field: &Node, word: usize, place: Place) -> Result<()> {
        let counts = ["u8", "u16", "u32", "i8", "i16", "i32", "fix", "f32"];
        if !place.may_score || !counts.contains(&field.get("type").text()?) {
            return field.error(
                "cannot be the score: that is a number field of a player kind or of `seat`",
            );
        }
        if !matches!(place.visibility, Visibility::Public | Visibility::Results) {
            return field.error("is the score, which a round's results show to everyone; to hide it until then, write `visibility: 'results'`");
        }
        match self.score.replace((name.into(), word as u16)) {
            Some((first, _)) => field.error(format!("is a second score; `{first}` is the first")),
            None => Ok(()),
        }
    }

    fn add_struct(
        &mut self,
        name: &str,
        fields: &Node,
        init: Option<Node>,
        mut place: Place,
    ) -> Result<Value> {
        let start = (self.layout.words.len(), self.layout.lists.len());
        let members = fields.members()?;
        if let Some(init) = &init {
            init.only(&members.iter().map(|(key, _)| *key).collect::<Vec<_>>())?;
        }
        place.may_score &= name.is_empty();
        place.may_save &= name.is_empty();
        let mut shapes = Vec::new();
        for (key, member) in members {
            if key == "__proto__" {
                return member.error("is a name that JavaScript keeps for itself");
            }
            if key.is_empty() || key.contains(['.', '[', '$', ' ']) {
                return member.error("needs a name without spaces, `.`, `[` or `$`");
            }
            let path = if name.is_empty() { key.into() } else { format!("{name}.{key}") };
            let given = init.as_ref().and_then(|init| init.get(key).given());
            let mut shape = self.add(&path, &member, given, place)?;
            shape["key"] = key.into();
            shapes.push(shape);
        }
        let mut shape = json!({ "type": "struct", "fields": shapes, "init": {} });
        self.locate(&mut shape, name, start);
        Ok(shape)
    }

    fn add_scalar(
        &mut self,
        name: &str,
        field: &Node,
        init: Option<Node>,
        place: Place,
    ) -> Result<Value> {
        let type_name = field.get("type").text()?;
        let values = field.get("values").names()?;
        let scalar = match type_name {
            "u8" => Scalar::U8,
            "u16" => Scalar::U16,
            "u32" => Scalar::U32,
            "tick" => Scalar::Tick,
            "i8" => Scalar::I8,
            "i16" => Scalar::I16,
            "i32" => Scalar::I32,
            "fix" => Scalar::Fix,
            "f32" => Scalar::F32,
            "bit" => Scalar::Bit,
            "angle" => Scalar::Angle,
            "ref" => Scalar::Ref,
            "press" if place.input => Scalar::Press,
            "held" if place.input => Scalar::Held,
            "pulse" if place.input => Scalar::Pulse,
            "press" | "held" | "pulse" => {
                return field.error(format!("is f.{type_name}(), which only `input` can hold"));
            }
            "oneOf" if (1..=1024).contains(&values.len()) => Scalar::Choice(values.len() as u16),
            "oneOf" => return field.error("must list from 1 to 1024 values"),
            _ => return field.error(format!("has the unknown type `{type_name}`")),
        };
        let mut shape = match scalar {
            Scalar::Bit | Scalar::Press => json!({ "type": "bit", "init": false }),
            Scalar::Pulse => json!({ "type": "pulse", "init": [] }),
            Scalar::Ref => json!({ "type": "ref", "init": null }),
            Scalar::Choice(_) => json!({ "type": "oneOf", "values": values, "init": values[0] }),
            Scalar::Fix | Scalar::F32 | Scalar::Angle | Scalar::Held => {
                json!({ "type": "number", "init": 0 })
            }
            _ => json!({ "type": "number", "init": 0, "whole": true }),
        };
        self.add_word(name, scalar, place);
        self.layout.words.last_mut().expect("just added").choices =
            values.into_iter().map(String::from).collect();
        if let Some(init) = init {
            if matches!(scalar, Scalar::Press | Scalar::Held | Scalar::Pulse) {
                return init.error("cannot be set: a control at rest is always zero");
            }
            let value = scalar_value(&shape, &init)?;
            let stored = scalar.load(scalar.store(value));
            if scalar != Scalar::Angle && scalar != Scalar::F32 && (stored - value).abs() > 0.5 {
                return init.error(format!("is {value}, which does not fit in {type_name}"));
            }
            self.layout.words.last_mut().expect("just added").init = scalar.store(value);
            shape["init"] = init.value.clone();
        }
        Ok(shape)
    }

    fn add_vector(
        &mut self,
        name: &str,
        type_name: &str,
        init: Option<Node>,
        place: Place,
    ) -> Result<Value> {
        let dimensions = if type_name.ends_with('3') { 3 } else { 2 };
        let (first, axes) = (self.layout.words.len(), usize::from(dimensions));
        for axis in &AXES[..axes] {
            self.add_word(&format!("{name}.{axis}"), Scalar::F32, place);
        }
        if type_name.starts_with("dir") {
            self.layout.dirs.push(first as u16..(first + axes) as u16);
        }
        let init = init.map(|init| init.point(dimensions, -limits::COORDINATE)).transpose()?;
        let init = init.unwrap_or_default();
        let words = &mut [0; 3][..axes];
        self.layout.store(first, &init.to_array(), words);
        for (column, word) in self.layout.words[first..].iter_mut().zip(words) {
            column.init = *word;
        }
        Ok(json!({ "type": "vec", "init": super::point_json(init, dimensions) }))
    }

    fn add_list(
        &mut self,
        name: &str,
        field: &Node,
        init: Option<Node>,
        place: Place,
    ) -> Result<Value> {
        if place.depth >= DEEPEST_LISTS {
            return field.error(format!("is nested in more than {DEEPEST_LISTS} lists"));
        }
        let inner = Place { depth: place.depth + 1, ..Place::PLAIN };
        let mut item = Fields::default();
        let (form, most, mut shape) = match field.get("type").text()? {
            "text" => {
                item.add_word("", Scalar::Char, inner);
                (ListForm::Text, limits::TEXT_CHARS, json!({ "type": "text", "init": "" }))
            }
            "list" => (ListForm::List, limits::LIST_ITEMS, json!({ "type": "list", "init": [] })),
            _ => {
                let key = json!({ "type": "text", "max": limits::MAP_KEY_CHARS });
                item.add(
                    &format!("{name} key"),
                    &Node::root(&key, super::Source::Game),
                    None,
                    inner,
                )?;
                (ListForm::Map, limits::LIST_ITEMS, json!({ "type": "map", "init": {} }))
            }
        };
        let Ok(max) = field.get("max").whole(1, most) else {
            return field.error(format!("needs a largest size from 1 to {most}"));
        };
        if form != ListForm::Text {
            shape["item"] = item.add(&format!("{name}[]"), &field.get("of"), None, inner)?;
        }
        let (item, visibility) = (item.layout, place.visibility);
        let mut column =
            ListColumn { name: name.into(), form, max, item, init: Rows::default(), visibility };
        if let Some(init) = init {
            let mut stream = Vec::new();
            stream_lists(&shape, &init, &mut stream)?;
            column.init = Rows::parse_items(&column, &mut &stream[..])
                .or_else(|error| init.error(format!("does not fit: {error}")))?;
            shape["init"] = init.value.clone();
        }
        self.layout.lists.push(column);
        Ok(shape)
    }
}
