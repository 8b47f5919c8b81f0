//! Declaring kinds: the author's, and the two that hold seats and the room.
//!
//! The engine's own columns are added in the order that `schema::columns` numbers them.

use serde_json::{Value, json};

use super::fields::{Fields, Place};
use super::json::{Node, Result, Source};
use super::{AXES, body};
use crate::limits::{COORDINATE, NAME_CHARS};
use crate::schema::columns::{entity, phase, room, seat, storage};
use crate::schema::{Attach, Claims, Column, Kind, KindHandlers, Visibility};
use crate::space::Body;
use crate::{Layout, Scalar};

const ENTITY_MEMBERS: &[&str] =
    &["id", "kind", "pos", "vel", "heading", "alive", "seat", "provisional"];
const SEAT_MEMBERS: &[&str] = &["id", "index", "name", "driver", "away", "team", "options", "body"];

/// The kinds as they are declared, each with its shape.
pub(super) struct Kinds<'j> {
    game: Node<'j>,
    dimensions: u8,
    teams: Vec<&'j str>,
    /// The type of the fields marked `score`, and whether the seat has it.
    score: Option<(Value, bool)>,
    input: Fields,
    /// Each input's declaration and shape.
    inputs: Vec<(Node<'j>, Value)>,
}

pub(super) struct DeclaredKinds {
    pub kinds: Vec<Kind>,
    pub shapes: Vec<Value>,
    pub input: Layout,
    pub input_shape: Value,
    pub claim: Option<u16>,
}

pub(super) fn declare(
    game: &Node,
    dimensions: u8,
    seats: u16,
    has_ai: bool,
) -> Result<DeclaredKinds> {
    let (teams, input) = (game.get("teams").names()?, Fields::default());
    let mut declaring =
        Kinds { game: game.clone(), dimensions, teams, score: None, input, inputs: Vec::new() };
    let mut declared = vec![declaring.seat(has_ai)?];
    for (name, node) in game.get("kinds").members()? {
        declared.push(declaring.kind(name, &node)?);
    }
    // The results' layout depends on the score's type, so the room comes last.
    declared.insert(0, declaring.room(seats)?);

    let own_words = declaring.input.layout.words.len();
    let claim = declared.iter().any(|(kind, _)| kind.claims.is_some()).then(|| {
        let input = &mut declaring.input;
        input.add_word("$claim", Scalar::Bit, Place::INPUT);
        for axis in AXES {
            input.add_word(&format!("$claim.{axis}"), Scalar::Coordinate, Place::INPUT);
        }
        input.add_word("$claim.heading", Scalar::Angle, Place::INPUT);
        own_words as u16
    });
    let input = declaring.input.layout;
    for (kind, shape) in declared.iter_mut().filter(|(kind, _)| kind.forward && kind.player) {
        // The others need its input to run it ahead, so that is part of its state.
        kind.last_input = Some(kind.layout.words.len() as u16);
        let kept =
            |column: &Column| Column { name: format!("$input.{}", column.name), ..column.clone() };
        kind.layout.words.extend(input.words.iter().map(kept));
        shape["words"] = kind.layout.words.len().into();
    }
    let (kinds, shapes) = declared.into_iter().unzip();
    let members: Vec<Value> = declaring.inputs.into_iter().map(|(_, shape)| shape).collect();
    let input_shape = json!({
        "type": "struct", "name": "input", "fields": members, "init": {},
        "word": 0, "words": own_words, "list": 0, "lists": 0,
    });
    Ok(DeclaredKinds { kinds, shapes, input, input_shape, claim })
}

/// Adds fields that the engine declares as an author would.
fn add_own(fields: &mut Fields, declared: Value, place: Place) -> Value {
    fields
        .add_prefixed("$", &Node::root(&declared, Source::Game), place)
        .expect("the engine's fields are valid")
}

impl<'j> Kinds<'j> {
    /// A game without teams still has the column, with one nameless value.
    fn team_field(&self) -> Value {
        let values = if self.teams.is_empty() { &[""][..] } else { &self.teams };
        json!({ "type": "oneOf", "values": values })
    }

    fn seat(&mut self, has_ai: bool) -> Result<(Kind, Value)> {
        let mut fields = Fields::default();
        let drivers = &["person", "bot", "ai"][..2 + usize::from(has_ai)];
        let own = json!({
            "index": { "type": "u16" },
            "driver": { "type": "oneOf", "values": drivers },
            "away": { "type": "bit" },
            "team": self.team_field(),
            "body": { "type": "ref" },
            "name": { "type": "text", "max": NAME_CHARS },
        });
        let own = add_own(&mut fields, own, Place::PLAIN);
        fields.add_word("$placement", Scalar::U8, Place::HIDDEN);
        assert_eq!(fields.layout.words.len(), seat::OPTIONS);
        let options = fields.add_prefixed("options.", &self.game.get("options"), Place::HIDDEN)?;
        let node = self.game.get("seat");
        let (kind, mut shape) = self.conclude(
            "$seat",
            fields,
            (&node, SEAT_MEMBERS),
            Place { may_save: true, ..Place::state(true, true, !self.teams.is_empty()) },
        )?;
        shape["own"] = own;
        shape["options"] = options;
        Ok((kind, shape))
    }

    fn room(&mut self, seats: u16) -> Result<(Kind, Value)> {
        let mut fields = Fields::default();
        let score = self.score.as_ref().map_or(json!("u8"), |(type_name, _)| type_name.clone());
        let result = json!({
            "seat": { "type": "u16" },
            "name": { "type": "text", "max": NAME_CHARS },
            "team": self.team_field(),
            "score": { "type": score },
            "place": { "type": "u16" },
        });
        let has_rounds = self.game.get("rounds").given().is_some();
        let (first_phase, first_number) = if has_rounds { ("lobby", 0) } else { ("live", 1) };
        let own = json!({
            "phase": { "type": "oneOf", "values": phase::NAMES, "init": first_phase },
            "number": { "type": "u32", "init": first_number },
            "endsAt": { "type": "tick" },
            "results": { "type": "list", "max": seats, "of": { "type": "struct", "fields": result } },
            "storage": { "type": "oneOf", "values": storage::NAMES },
        });
        let own = add_own(&mut fields, own, Place::PLAIN);
        let rank = json!({ "type": "struct", "fields": { "seat": { "type": "u16" }, "rank": { "type": "u16" } } });
        let hidden = json!({ "request": { "type": "u8" }, "ranking": { "type": "list", "max": seats, "of": rank } });
        add_own(&mut fields, hidden, Place::HIDDEN);
        assert_eq!(fields.layout.words.len(), room::STEP_SEED);
        fields.add_word("$stepSeed", Scalar::U32, Place::PLAIN);
        let node = self.game.get("shared");
        let (kind, mut shape) =
            self.conclude("$room", fields, (&node, &[]), Place::state(false, false, false))?;
        shape["own"] = own;
        Ok((kind, shape))
    }

    fn kind(&mut self, name: &str, node: &Node<'j>) -> Result<(Kind, Value)> {
        node.only(&["player", "body", "input", "fields", "predict", "attach", "seen", "timeline"])?;
        if name.starts_with('$') || name == "__proto__" {
            return node.error("is a name that the engine keeps for itself");
        }
        let player = node.get("player").flag()?;
        if let Some(input) = node.get("input").given() {
            if !player {
                return input.error("needs `player: true` on the kind");
            }
            self.merge_input(&input)?;
        }
        let mut fields = Fields::default();
        for vector in ["pos", "vel"] {
            for axis in AXES {
                fields.add_word(&format!("{vector}.{axis}"), Scalar::Coordinate, Place::PLAIN);
            }
        }
        fields.add_word("heading", Scalar::Angle, Place::PLAIN);
        fields.layout.words.iter_mut().for_each(|column| column.smooth = true);
        fields.add_word("$placed", Scalar::U8, Place::PLAIN);
        assert_eq!(fields.layout.words.len(), entity::SEAT);
        fields.add_word("$seat", Scalar::U16, Place::PLAIN);
        fields.add_word("$owner", Scalar::Ref, Place::PLAIN);
        fields.add_word("$born", Scalar::Tick, Place::FOR_OWNER);
        assert_eq!(fields.layout.words.len(), entity::BORN_LATE_BY);
        fields.add_word("$bornLateBy", Scalar::U8, Place::FOR_OWNER);

        let body = body::read(&node.get("body"), self.dimensions)?;
        let landed = body.character.map(|_| {
            fields.add_word("$landed", Scalar::U16, Place::PLAIN);
            fields.layout.words.len() as u16 - 1
        });
        let claims = body::claimed_speed(&node.get("body"), player)?.map(|max_speed| {
            let column = fields.layout.words.len() as u16;
            fields.add_word("$followed", Scalar::Bit, Place::PLAIN);
            fields.add_word("$banked", Scalar::F32, Place::FOR_OWNER);
            Claims { max_speed, column }
        });

        let place = Place::state(true, player, !self.teams.is_empty());
        let (mut kind, mut shape) =
            self.conclude(name, fields, (&node.get("fields"), ENTITY_MEMBERS), place)?;
        kind.player = player;
        (kind.body, kind.landed, kind.claims) = (body, landed, claims);
        kind.forward = node.get("predict").is_second_of(["owner", "forward"])?;
        shape["player"] = player.into();
        shape["regions"] =
            node.get("body").get("regions").members()?.into_iter().map(|(name, _)| name).collect();
        if let Some(attach) = node.get("attach").given() {
            let declared = self.attach(&attach, &kind)?;
            let offset = super::point_json(declared.offset, self.dimensions);
            shape["attach"] = json!({ "to": attach.value["to"], "offset": offset });
            kind.attach = Some(declared);
        }
        Ok((kind, shape))
    }

    fn attach(&self, node: &Node, kind: &Kind) -> Result<Attach> {
        node.only(&["to", "offset"])?;
        if kind.player {
            return node.error("cannot be on a player kind: its own step moves it");
        }
        let to = node.get("to");
        let is_carrier = |column: &Column| {
            to.value == &*column.name
                && column.scalar == Scalar::Ref
                && column.visibility == Visibility::Public
        };
        let Some(column) = kind.layout.words.iter().position(is_carrier) else {
            return to.expected("the name of one of this kind's public f.ref() fields");
        };
        let offset =
            node.get("offset").given().map(|offset| offset.point(self.dimensions, -COORDINATE));
        Ok(Attach { column: column as u16, offset: offset.transpose()?.unwrap_or_default() })
    }

    /// Adds the author's fields after the engine's own.
    fn conclude(
        &mut self,
        name: &str,
        mut fields: Fields,
        (declared, reserved): (&Node, &[&str]),
        place: Place,
    ) -> Result<(Kind, Value)> {
        if let Some((_, taken)) = declared.members()?.iter().find(|(key, _)| reserved.contains(key))
        {
            return taken.error("is built in; give the field another name");
        }
        let shape = fields.add_all(declared, place)?;
        let (score_name, score) = fields.score.unzip();
        if let Some(field) = score_name.as_ref().map(|name| declared.get(name)) {
            let type_name = &field.value["type"];
            match &self.score {
                Some((_, true)) => return field.error("is a second score; `seat` has the first"),
                Some((first, _)) if first != type_name => {
                    return field.error(format!("must be {first}, as the other kinds' score is"));
                }
                _ => self.score = Some((type_name.clone(), name == "$seat")),
            }
        }
        let (layout, handlers) = (fields.layout, KindHandlers::default());
        let shape = json!({
            "name": name, "fields": shape, "score": score_name,
            "words": layout.words.len(), "lists": layout.lists.len(),
        });
        Ok((
            Kind {
                name: name.into(),
                player: false,
                body: Body::default(),
                landed: None,
                claims: None,
                layout,
                score,
                forward: false,
                always_seen: true,
                last_input: None,
                attach: None,
                handlers,
            },
            shape,
        ))
    }

    /// All player kinds share one input, so that a seat's timeline outlives its body.
    fn merge_input(&mut self, input: &Node<'j>) -> Result<()> {
        for (key, field) in input.members()? {
            match self.inputs.iter().find(|(_, shape)| shape["key"] == key) {
                Some((first, _)) if first.value == field.value => {}
                Some(_) => {
                    return field
                        .error("must be declared as in the other kind that has this input");
                }
                None => {
                    let mut shape = self.input.add(key, &field, None, Place::INPUT)?;
                    shape["key"] = key.into();
                    self.inputs.push((field, shape));
                }
            }
        }
        Ok(())
    }
}
