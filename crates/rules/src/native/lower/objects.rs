//! A handler's own objects. In memory one is a word that says whether it is frozen, then its
//! members' lanes.

use oxc_ast::ast::{ObjectExpression, ObjectPropertyKind, PropertyKind};

use super::calls::Arguments;
use super::notes::{Family, Mark, SiteId, Type};
use super::value::{Case, Value};
use super::{Flow, Lowerer};
use crate::native::exits::Cause;
use crate::native::frame::offsets;
use crate::native::ir::{Binary, Code, Reg};
use crate::native::snapshot::{Item, Member, NodeId, Sort};
use crate::native::texts::{LAST_INHERITED, TextId};

pub(super) type Members = Vec<(TextId, Value)>;

impl<'a> Lowerer<'a, '_> {
    pub fn allocate(&mut self, words: usize) -> Flow<Reg> {
        let (start, end) = (
            self.code.load_int(Code::FRAME, offsets::NEXT),
            self.code.load_int(Code::FRAME, offsets::END),
        );
        let next = self.code.with(Binary::Add, start, 8 * words as i64);
        let fits = self.code.binary(Binary::Below, next, end);
        self.require_for(fits, Cause::Memory)?;
        self.code.store(Code::FRAME, offsets::NEXT, next);
        let no = self.code.int(0);
        self.code.store(start, offsets::IS_FROZEN, no);
        Ok(start)
    }

    /// The index that a key spells, if it does. Such keys come first, in order.
    pub fn key_index(&self, key: TextId) -> Option<u32> {
        let text = self.texts.text(key);
        text.parse().ok().filter(|index: &u32| *index < u32::MAX && index.to_string() == text)
    }

    /// A key that is given twice keeps its first place and its last value.
    pub fn object(&mut self, given: Members, prototype: Option<NodeId>) -> Flow<Value> {
        let mut members = Members::new();
        for (key, value) in given {
            match members.iter_mut().find(|(known, _)| *known == key) {
                Some(member) => member.1 = value,
                None if self.texts.text(key) == "__proto__" => {
                    return self.unsupported("`__proto__`");
                }
                None => members.push((key, value)),
            }
        }
        members.sort_by_key(|(key, _)| self.key_index(*key).unwrap_or(u32::MAX));
        let (keys, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let site =
            self.notes.site_at(self.context, self.position, Family::Object(keys.into(), prototype));
        if !self.notes.is(site, Mark::Pinned) {
            return Ok(Case::Record(site, values.into()).into());
        }
        self.new_object(site, &values).map(|address| Case::Object(site, address).into())
    }

    fn new_object(&mut self, site: SiteId, values: &[Value]) -> Flow<Reg> {
        for (at, value) in values.iter().enumerate() {
            let ty = self.type_of(value)?;
            self.notes.widen_member(site, at, &ty);
        }
        let mut lanes = Vec::new();
        for (at, ty) in self.notes.site(site).members.clone().iter().enumerate() {
            lanes.extend(self.flatten(values.get(at).unwrap_or(&Value::UNDEFINED), ty));
        }
        let address = self.allocate(1 + lanes.len())?;
        for (at, lane) in lanes.into_iter().enumerate() {
            self.code.store(address, 8 + 8 * at, lane);
        }
        Ok(address)
    }

    /// The site and the address of an object or an array, which from the next walk on has one.
    pub fn pinned(&mut self, case: &Case) -> Flow<Option<(SiteId, Reg)>> {
        Ok(match case {
            Case::Object(site, address) | Case::Array(site, address) => Some((*site, *address)),
            Case::Record(site, members) => {
                self.notes.mark(*site, Mark::Pinned);
                Some((*site, self.new_object(*site, members)?))
            }
            Case::Tuple(site, items) => {
                let array = self.new_array(*site, items)?;
                return self.pinned(&array);
            }
            _ => None,
        })
    }

    pub fn require_thawed(&mut self, site: SiteId, address: Reg, mark: Mark) -> Flow {
        if !self.notes.is(site, mark) || !self.notes.is(site, Mark::Freezes) {
            return Ok(());
        }
        let is_frozen = self.code.load_int(address, offsets::IS_FROZEN);
        let is_thawed = self.not(is_frozen);
        self.require(is_thawed)
    }

    /// One without an address is never written to, so it needs nothing.
    pub fn freeze(&mut self, case: &Case) -> Flow {
        match case {
            Case::Array(site, _) if self.notes.site(*site).typed.is_some() => {
                return self.give_up();
            }
            Case::Object(site, address) | Case::Array(site, address) => {
                let yes = self.code.int(1);
                self.notes.mark(*site, Mark::Freezes);
                self.code.store(*address, offsets::IS_FROZEN, yes);
            }
            Case::Live(_) => return self.give_up(),
            _ => {}
        }
        Ok(())
    }

    fn member_at(&mut self, site: SiteId, at: usize) -> (Type, usize) {
        let members = self.notes.site(site).members.clone();
        let before: usize = members[..at].iter().map(|ty| self.layout(ty).len()).sum();
        (members[at].clone(), 8 + 8 * before)
    }

    pub fn object_member(&mut self, object: &Case, site: SiteId, key: TextId) -> Flow<Value> {
        let found = self.notes.site(site);
        let (at, prototype) = (found.keys.iter().position(|known| *known == key), found.prototype);
        match (object, at) {
            (Case::Record(_, members), Some(at)) => {
                Ok(members.get(at).cloned().unwrap_or(Value::UNDEFINED))
            }
            (Case::Object(_, address), Some(at)) => {
                self.require_thawed(site, *address, Mark::Loose)?;
                let (ty, offset) = self.member_at(site, at);
                self.load_value(&ty, *address, offset)
            }
            _ => self.inherited(
                object,
                prototype.and_then(|node| self.game.snapshot.member(node, key)),
                key,
            ),
        }
    }

    pub fn set_object_member(&mut self, object: &Case, key: TextId, value: &Value) -> Flow {
        let Some((site, address)) = self.pinned(object)? else { return self.give_up() };
        let found = self.notes.site(site);
        if !found.keys.contains(&key) {
            match found.prototype.and_then(|node| self.game.snapshot.member(node, key)) {
                Some(Member::Accessors { set, .. }) => {
                    return self.call_setter(set, Case::Object(site, address), value);
                }
                None if !(1..=LAST_INHERITED).contains(&key) => {}
                _ => return self.unsupported("a member that hides an inherited one"),
            }
        }
        let (at, own) = (self.notes.key_in(site, key), self.type_of(value)?);
        self.notes.widen_member(site, at, &own);
        self.require_thawed(site, address, Mark::Freezes)?;
        let at = self.notes.key_in(site, key);
        let (ty, offset) = self.member_at(site, at);
        self.store_value(value, &ty, address, offset);
        Ok(())
    }

    pub fn call_setter(&mut self, setter: Item, object: Case, value: &Value) -> Flow {
        let setter = self.constant(setter)?;
        self.call(&setter, object.into(), Arguments::of([value.clone()])).map(drop)
    }

    /// As `Object.keys` gives them.
    pub fn own_keys(&mut self, object: &Case) -> Flow<Vec<TextId>> {
        let snapshot = self.game.snapshot;
        match object {
            Case::Undefined | Case::Null | Case::Bool(_) | Case::Number(_) => Ok(Vec::new()),
            Case::Record(site, _) | Case::Object(site, _) => match self.notes.site(*site) {
                found if found.prototype.is_some() => {
                    self.mismatch("the keys of a class's instance")
                }
                found if found.keys.len() == found.first_keys => Ok(found.keys.clone()),
                _ => self.unsupported("the keys of an object that gains members after it is made"),
            },
            Case::Entity(_) => Ok(vec![self.texts.id("id")]),
            Case::Live(live) if self.shape_type(live.shape) == "struct" => {
                self.require_current(&object.clone().into())?;
                Ok(self.struct_members(live.shape).into_iter().map(|(key, _)| key).collect())
            }
            Case::Fixed(Sort::Object, nodes, _) => {
                let keys = &snapshot.node(*nodes.first().expect("there is at least one")).keys;
                let is_alike = |id: &NodeId| {
                    snapshot.node(*id).keys == *keys && snapshot.node(*id).parent.is_none()
                };
                if nodes.iter().all(is_alike) {
                    Ok(keys.clone())
                } else {
                    self.mismatch(
                        "a spread of constants that differ in their keys; give them all the same",
                    )
                }
            }
            _ => self.mismatch(format!("the keys of {}", object.noun())),
        }
    }

    pub fn key_list(&mut self, object: &Case) -> Flow<Value> {
        if matches!(object, Case::Entity(_)) {
            return self.mismatch("the keys of an entity");
        }
        let keys = self.own_keys(object)?.into_iter().map(|key| self.text_value(key)).collect();
        self.tuple(keys)
    }

    pub fn value_list(&mut self, object: &Case) -> Flow<Value> {
        let members = self.own_members(object, &[])?;
        self.tuple(members.into_iter().map(|(_, value)| value).collect())
    }

    pub fn entry_list(&mut self, object: &Case) -> Flow<Value> {
        let (outer, position, members) =
            (self.context, self.position, self.own_members(object, &[])?);
        self.context = self.notes.context(outer, position, usize::MAX);
        let pair = |(key, value)| {
            let key = self.text_value(key);
            self.tuple(vec![key, value])
        };
        let pairs: Flow<Vec<Value>> = members.into_iter().map(pair).collect();
        self.context = outer;
        self.tuple(pairs?)
    }

    pub fn own_members(&mut self, object: &Case, except: &[TextId]) -> Flow<Members> {
        let keys = self.own_keys(object)?.into_iter().filter(|key| !except.contains(key));
        keys.map(|key| Ok((key, self.named(object, key)?))).collect()
    }

    /// The rest of an object pattern.
    pub fn without(&mut self, object: &Case, taken: &[Value]) -> Flow<Value> {
        let taken = taken.iter().map(|key| self.known_key(key)).collect::<Flow<Vec<_>>>()?;
        let members = self.own_members(object, &taken)?;
        self.object(members, None)
    }

    pub fn known_key(&mut self, key: &Value) -> Flow<TextId> {
        let text = self.spelt(key)?;
        match self.code.known(text) {
            Some(id) => Ok(id as TextId),
            None => self.unsupported("an object with a key that is worked out at run time"),
        }
    }

    pub fn object_literal(&mut self, it: &'a ObjectExpression<'a>) -> Flow<Value> {
        self.finish_literal(it, 0, Members::new())
    }

    /// A spread of one of several objects makes one of several, so the rest is done for each.
    fn finish_literal(
        &mut self,
        it: &'a ObjectExpression<'a>,
        from: usize,
        mut members: Members,
    ) -> Flow<Value> {
        for (at, property) in it.properties.iter().enumerate().skip(from) {
            match property {
                ObjectPropertyKind::ObjectProperty(property)
                    if property.kind == PropertyKind::Init =>
                {
                    let key = self.property_key(&property.key)?;
                    members.push((self.known_key(&key)?, self.expression(&property.value)?));
                }
                ObjectPropertyKind::ObjectProperty(_) => {
                    return self.unsupported("a getter or a setter in a handler's own object");
                }
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let source = self.expression(&spread.argument)?;
                    return self.dispatch(&source, |this, case| {
                        let all = [members.clone(), this.own_members(case, &[])?].concat();
                        this.finish_literal(it, at + 1, all)
                    });
                }
            }
        }
        self.visit(it.span.start)?;
        self.object(members, None)
    }
}
