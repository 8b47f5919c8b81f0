//! Structs, lists and maps in fields. `sdk/src/runtime/native/fields.ts` does most of the work.

use super::notes::Mark;
use super::value::{Case, Live, Place, Value};
use super::{Flow, Lowerer, Shared};
use crate::native::exits::Cause;
use crate::native::ir::Binary;
use crate::native::snapshot::{Item, NodeId};
use crate::native::texts::TextId;

impl Lowerer<'_, '_> {
    pub fn shape_type(&mut self, shape: NodeId) -> &str {
        match self.member_of(shape, "type") {
            Some(Item::Text(name)) => self.texts.text(name),
            _ => "",
        }
    }

    /// Each member's key and shape.
    pub fn struct_members(&mut self, shape: NodeId) -> Vec<(TextId, NodeId)> {
        let fields = self
            .member_of(shape, "fields")
            .and_then(Item::node)
            .map(|fields| &self.game.snapshot.node(fields).items);
        let member = |field: &Item| match self.member_of(field.node()?, "key")? {
            Item::Text(key) => Some((key, field.node()?)),
            _ => None,
        };
        fields.into_iter().flatten().filter_map(member).collect()
    }

    pub fn live(&mut self, shape: NodeId, place: Place) -> Value {
        let stamp = if self.notes.outdated.contains(&shape) {
            self.get_shared(Shared::Stamp(shape))
        } else {
            self.code.int(0)
        };
        Case::Live(Live { shape, place, stamp }).into()
    }

    pub fn outdate(&mut self, shape: NodeId) {
        self.notes.have_grown |= self.notes.outdated.insert(shape);
        let stamp = self.get_shared(Shared::Stamp(shape));
        let next = self.code.with(Binary::Add, stamp, 1);
        self.set_shared(Shared::Stamp(shape), next);
    }

    /// Gives the run up if a value is live and has been outdated.
    pub fn require_current(&mut self, value: &Value) -> Flow {
        let is_current = self.by_case(value, |this, case| match case {
            Case::Live(live) if this.notes.outdated.contains(&live.shape) => {
                let stamp = this.get_shared(Shared::Stamp(live.shape));
                this.code.binary(Binary::Equal, stamp, live.stamp)
            }
            _ => this.code.int(1),
        });
        self.require_for(is_current, Cause::Moved)
    }

    /// A removed item that has been stored again is the live value of its new place.
    pub fn require_still_loose(&mut self, value: &Value) -> Flow {
        let check = |this: &mut Self, case: &Case| {
            if let Case::Object(site, address) | Case::Array(site, address) = case {
                this.require_thawed(*site, *address, Mark::Loose)?;
            }
            Ok(Value::UNDEFINED)
        };
        self.dispatch(value, check).map(drop)
    }

    pub fn place_of(&mut self, live: &Live) -> Flow<Place> {
        self.require_current(&Case::Live(live.clone()).into())?;
        Ok(live.place.clone())
    }

    /// The shape and the place of a struct's member, as the runtime's `load` and `store` take them.
    fn field(&mut self, live: &Live, key: TextId) -> Flow<Option<[Value; 2]>> {
        let place = self.place_of(live)?;
        let Some((_, shape)) =
            self.struct_members(live.shape).into_iter().find(|(known, _)| *known == key)
        else {
            return Ok(None);
        };
        Ok(Some([self.constant(Item::Node(shape))?, Case::Place(place).into()]))
    }

    pub fn live_member(&mut self, live: &Live, key: TextId) -> Flow<Value> {
        let (case, is_size) = (Case::Live(live.clone()), self.texts.text(key) == "size");
        match self.shape_type(live.shape) {
            "list" => self.method("listMethods", &case, key),
            "map" if is_size => self.length(&case),
            "map" => self.method("mapMethods", &case, key),
            _ => match self.field(live, key)? {
                Some(field) => self.call_root("load", field),
                None => self.inherited(&case, None, key),
            },
        }
    }

    pub fn set_live_member(&mut self, live: &Live, key: TextId, value: &Value) -> Flow {
        if self.texts.text(key) == "length" && self.shape_type(live.shape) == "list" {
            return self
                .call_root("setLength", [Case::Live(live.clone()).into(), value.clone()])
                .map(drop);
        }
        match self.field(live, key)? {
            Some([shape, place]) => {
                self.call_root("store", [shape, place, value.clone()]).map(drop)
            }
            None => self.give_up(),
        }
    }
}
