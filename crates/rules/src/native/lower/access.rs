//! Reading and writing a member of a value of any sort.

use super::value::{Case, Entity, Value};
use super::{Flow, Lowerer};
use crate::native::helpers;
use crate::native::ir::{Binary, Code, Reg};
use crate::native::snapshot::{Item, Sort};
use crate::native::texts::{LAST_INHERITED, TextId};

/// What an array has that is not compiled. Any other name that is missing is undefined.
const OTHER_ARRAY_MEMBERS: &str = "copyWithin sort toSorted";

impl Lowerer<'_, '_> {
    pub fn get(&mut self, object: &Value, key: &Value) -> Flow<Value> {
        self.dispatch(object, |this, object| {
            this.dispatch(key, |this, key| match key {
                _ if object.is_nullish() => this.give_up(),
                Case::Number(index) if this.is_sequence(object) => {
                    this.item(object, *index, this.is_trusted())
                }
                Case::Number(_) if matches!(object, Case::Text(_)) => {
                    this.call_root("characterAt", [object.clone().into(), key.clone().into()])
                }
                _ => this.by_name(object, key, |this, key| match key {
                    Some(key) => this.named(object, key),
                    None if matches!(object, Case::Entity(_) | Case::Live(_)) => this.give_up(),
                    None => this.absent(object),
                }),
            })
        })
    }

    pub fn set(&mut self, object: &Value, key: &Value, value: &Value) -> Flow {
        let set = |this: &mut Self, object: &Case, key: &Case| match key {
            Case::Number(index) if this.is_sequence(object) => {
                this.set_item(object, *index, value).map(|()| Value::UNDEFINED)
            }
            _ => this.by_name(object, key, |this, key| match key {
                Some(key) => this.set_named(object, key, value).map(|()| Value::UNDEFINED),
                None => this.mismatch(
                    "an object that is given keys worked out at run time; a Map is compiled",
                ),
            }),
        };
        self.dispatch(object, |this, object| this.dispatch(key, |this, key| set(this, object, key)))
            .map(drop)
    }

    /// The value of a member that an object lacks.
    fn absent(&mut self, object: &Case) -> Flow<Value> {
        match object {
            Case::Fixed(_, nodes, _)
                if nodes.iter().any(|id| self.game.snapshot.node(*id).is_strict) =>
            {
                self.give_up()
            }
            _ => Ok(Value::UNDEFINED),
        }
    }

    /// The names that may mean something for an object, if they can be listed.
    fn names_in(&mut self, object: &Case) -> Option<Vec<TextId>> {
        let snapshot = self.game.snapshot;
        let mut names = match object {
            Case::Record(site, _) | Case::Object(site, _) => {
                let site = self.notes.site(*site);
                [site.keys.clone(), snapshot.names(site.prototype)].concat()
            }
            Case::Fixed(Sort::Object, nodes, _) => {
                nodes.iter().flat_map(|id| snapshot.names(Some(*id))).collect()
            }
            Case::Entity(entity) => {
                entity.kinds.iter().flat_map(|kind| self.field_names(*kind)).collect()
            }
            Case::Live(live) if self.shape_type(live.shape) == "struct" => {
                self.struct_members(live.shape).into_iter().map(|(key, _)| key).collect()
            }
            _ => return None,
        };
        names.sort_unstable();
        names.dedup();
        Some(names)
    }

    /// Does something for whichever name a key spells, or for none if the object has no such name.
    fn by_name(
        &mut self,
        object: &Case,
        key: &Case,
        mut then: impl FnMut(&mut Self, Option<TextId>) -> Flow<Value>,
    ) -> Flow<Value> {
        let is_known = self.as_item(&key.clone().into()).is_some();
        let names = if is_known { Some(Vec::new()) } else { self.names_in(object) };
        let Some(mut names) = names else {
            return self.mismatch(format!(
                "a member of {} whose name is worked out at run time",
                object.noun()
            ));
        };
        if !is_known && matches!(key, Case::Number(_)) {
            let is_numeral = |name: &str| name.parse::<f64>().is_ok();
            names.retain(|name| is_numeral(self.texts.text(*name)));
            if names.is_empty() {
                return then(self, None);
            }
        }
        let text = self.spelt(&key.clone().into())?;
        if let Some(known) = self.code.known(text) {
            return then(self, Some(known as TextId));
        }
        let arms: Vec<Option<TextId>> = names.into_iter().map(Some).chain([None]).collect();
        let test = |this: &mut Self, name: &Option<TextId>| {
            this.code.with(Binary::Equal, text, name.unwrap_or(0).into())
        };
        self.switch(&arms, test, |this, name| {
            if name.is_none() {
                this.require_uninherited(text)?;
            }
            then(this, *name)
        })
    }

    fn require_uninherited(&mut self, text: Reg) -> Flow {
        let place = self.code.with(Binary::Sub, text, 1);
        let is_inherited = self.code.with(Binary::Below, place, LAST_INHERITED.into());
        let is_not = self.not(is_inherited);
        self.require(is_not)
    }

    pub fn named(&mut self, object: &Case, key: TextId) -> Flow<Value> {
        let is_length = self.texts.text(key) == "length";
        match object {
            _ if is_length && self.is_sequence(object) => self.length(object),
            Case::Record(site, _) | Case::Object(site, _) => self.object_member(object, *site, key),
            Case::Entity(entity) => self.entity_member(entity, key),
            Case::Live(live) => self.live_member(live, key),
            Case::Fixed(Sort::Object | Sort::Function, nodes, which) => {
                self.fixed_member(object, nodes, *which, key)
            }
            Case::Text(text) if is_length => {
                Ok(Value::count(self.code.call(helpers::TEXT_LENGTH, &[Code::FRAME, *text])))
            }
            Case::Text(_) => self.method("stringMethods", object, key),
            Case::Number(_) => self.method("numberMethods", object, key),
            Case::Cursor(_) if is_length => Ok(Value::UNDEFINED),
            Case::Undefined | Case::Null => self.give_up(),
            _ if self.is_typed(object) => self.method("sequenceMethods", object, key),
            _ if self.is_sequence(object) => self.method("arrayMethods", object, key),
            _ => self.lacks(object, key),
        }
    }

    /// A member of one of the tables of methods that stand in for built-in ones.
    pub fn method(&mut self, table: &str, object: &Case, key: TextId) -> Flow<Value> {
        let node = self.root(table)?;
        let name = self.texts.text(key);
        let is_plain = matches!(table, "arrayMethods" | "listMethods")
            && !crate::lists(OTHER_ARRAY_MEMBERS, name)
            && name.parse::<f64>().is_err();
        match self.game.snapshot.value(node, key) {
            Some(method) => self.constant(method),
            None if is_plain => self.inherited(object, None, key),
            None => self.lacks(object, key),
        }
    }

    fn set_named(&mut self, object: &Case, key: TextId, value: &Value) -> Flow {
        let is_length = self.texts.text(key) == "length";
        match object {
            Case::Record(..) | Case::Object(..) => self.set_object_member(object, key, value),
            Case::Entity(entity) => self.set_entity_member(entity, key, value),
            Case::Live(live) => self.set_live_member(live, key, value),
            Case::Tuple(..) | Case::Array(..) if is_length => self.shorten(object, value),
            Case::Tuple(..) | Case::Array(..) | Case::Closure(_) | Case::Cursor(_) => {
                self.lacks(object, key)
            }
            // These throw.
            _ => self.give_up(),
        }
    }

    /// `in`
    pub fn has_member(&mut self, object: &Case, key: &Value) -> Flow<Value> {
        self.by_keys(object, |this, object| this.has_key(object, key))
    }

    fn has_key(&mut self, object: &Case, key: &Value) -> Flow<Value> {
        if object.is_primitive() {
            return self.give_up();
        }
        if let Case::Entity(entity) = object {
            return self.dispatch(key, |this, key| this.has_field(entity, key));
        }
        let is_open = match object {
            Case::Record(site, _) | Case::Object(site, _) => {
                self.notes.site(*site).keys.len() > self.notes.site(*site).first_keys
            }
            Case::Fixed(_, nodes, _) => {
                nodes.len() > 1
                    && nodes.iter().any(|id| self.game.snapshot.node(*id).parent.is_some())
            }
            Case::Live(_) => self.require_current(&object.clone().into()).map(|()| false)?,
            _ => true,
        };
        let Some(names) = self.names_in(object).filter(|_| !is_open) else {
            return self.mismatch(format!("`in` with {} whose keys are not known", object.noun()));
        };
        self.dispatch(key, |this, key| {
            this.by_name(object, key, |this, name| match name {
                Some(1..=LAST_INHERITED) => this.give_up(),
                _ => Ok(this.truth(name.is_some_and(|name| names.contains(&name)))),
            })
        })
    }

    /// A branch on the answer narrows the entity's kinds.
    fn has_field(&mut self, entity: &Entity, key: &Case) -> Flow<Value> {
        let key = self.known_key(&key.clone().into())?;
        let has: Vec<_> =
            entity.kinds.iter().map(|kind| self.field_names(*kind).contains(&key)).collect();
        if key <= LAST_INHERITED || crate::lists("id kind team toJSON", self.texts.text(key)) {
            return self.mismatch("`in` with an entity and a name that is built in");
        }
        let results = entity.kinds.iter().zip(has);
        let results: Vec<_> =
            results.map(|(kind, has)| ((*kind).into(), self.code.int(has.into()))).collect();
        Ok(Value::bool(self.by_selector(entity.kind, &results)))
    }

    /// `instanceof`
    pub fn is_instance(&mut self, value: &Case, class: &Value) -> Flow<Value> {
        let snapshot = self.game.snapshot;
        let Some(class) = self.node_of(class) else {
            return self.unsupported("`instanceof` with a class that is chosen at run time");
        };
        let Some(wanted) = self.member_of(class, "prototype").and_then(Item::node) else {
            let is = match &*snapshot.node(class).name {
                "Array" => self.is_sequence(value) && !self.is_typed(value),
                "DataView" => false,
                name => return self.unsupported(format!("`instanceof {name}`")),
            };
            return Ok(self.truth(is));
        };
        let inherits = |from| snapshot.lineage(from).any(|node| node == wanted);
        let is = match value {
            Case::Record(site, _) | Case::Object(site, _) => {
                inherits(self.notes.site(*site).prototype)
            }
            Case::Live(live) if self.shape_type(live.shape) == "map" => {
                let map = self.root("Map")?;
                self.member_of(map, "prototype") == Some(Item::Node(wanted))
            }
            Case::Fixed(_, nodes, _) => {
                match nodes.iter().filter(|id| inherits(snapshot.node(**id).parent)).count() {
                    0 => false,
                    all if all == nodes.len() => true,
                    _ => {
                        return self.unsupported(
                            "`instanceof` with a constant that is chosen at run time",
                        );
                    }
                }
            }
            _ => false,
        };
        Ok(self.truth(is))
    }
}
