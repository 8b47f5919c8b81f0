//! A value as a plain list of registers, which is how it passes a merge or is kept in a variable,
//! an object or an array. Its [`Type`] says which lanes there are: a tag if there are several
//! kinds, and then each kind's own.

use super::notes::{Family, Kind, Mark, Numbers, Tag, Type};
use super::value::{Case, Entity, Live, Number, Place, Value};
use super::{Flow, Lowerer};
use crate::native::ir::{Op, Reg, Ty, Width};

/// An object that is wider or deeper than this is passed by address, as is one that holds itself.
const MOST_LANES: usize = 24;
const DEEPEST: usize = 4;

type Lanes<'l> = std::slice::Iter<'l, Reg>;

impl Lowerer<'_, '_> {
    pub fn tag_of(&mut self, case: &Case) -> Tag {
        self.notes.tag(match case {
            Case::Undefined => Family::Undefined,
            Case::Null => Family::Null,
            Case::Bool(_) => Family::Bool,
            Case::Number(_) => Family::Number,
            Case::Text(_) => Family::Text,
            Case::Entity(_) => Family::Entity,
            Case::Record(site, _)
            | Case::Object(site, _)
            | Case::Tuple(site, _)
            | Case::Array(site, _) => {
                return self.notes.site(*site).tag;
            }
            Case::Fixed(sort, ..) => Family::Fixed(*sort),
            Case::Live(live) => Family::Live(live.shape),
            Case::Closure(_) | Case::Place(_) | Case::Cursor(_) => Family::Passing,
        })
    }

    /// The type of a value that is about to be merged or stored.
    pub fn type_of(&mut self, value: &Value) -> Flow<Type> {
        let mut kinds = Vec::new();
        for case in value.cases() {
            kinds.push((self.tag_of(case), self.kind_of(case)?));
        }
        Ok(Type(kinds))
    }

    fn kind_of(&mut self, case: &Case) -> Flow<Kind> {
        Ok(match case {
            Case::Undefined => Kind::Undefined,
            Case::Null => Kind::Null,
            Case::Bool(_) => Kind::Bool,
            Case::Number(Number { int: Some(int), float: None }) => {
                Kind::Number(Numbers::between(int.least, int.most))
            }
            Case::Number(_) => Kind::Number(Numbers::Any),
            Case::Text(_) => Kind::Text,
            Case::Entity(entity) => Kind::Entity(entity.kinds.clone()),
            Case::Record(site, members) => {
                for (at, member) in members.iter().enumerate() {
                    let ty = self.type_of(member)?;
                    self.notes.widen_member(*site, at, &ty);
                }
                Kind::Object(*site)
            }
            Case::Object(site, _) => Kind::Object(*site),
            Case::Tuple(site, items) => {
                self.pin_tuple(*site, items)?;
                Kind::Array(*site)
            }
            Case::Array(site, _) => Kind::Array(*site),
            Case::Fixed(sort, nodes, _) => Kind::Fixed(*sort, nodes.clone()),
            Case::Live(Live { shape, place, .. }) => Kind::Live {
                shape: *shape,
                kind: place.entity.kinds[0],
                lists: place.path.iter().map(|(list, _)| *list).collect(),
            },
            Case::Closure(_) | Case::Place(_) | Case::Cursor(_) => {
                return self
                    .unsupported(format!("{} that is stored, or chosen at run time", case.noun()));
            }
        })
    }

    pub fn layout(&mut self, ty: &Type) -> Vec<Ty> {
        let mut lanes = Vec::new();
        self.lay_out(ty, 0, &mut lanes);
        lanes
    }

    fn lay_out(&mut self, ty: &Type, depth: usize, lanes: &mut Vec<Ty>) {
        lanes.extend((ty.0.len() > 1).then_some(Ty::Int));
        for (_, kind) in &ty.0 {
            self.lay_out_kind(kind, depth, lanes);
        }
    }

    fn lay_out_kind(&mut self, kind: &Kind, depth: usize, lanes: &mut Vec<Ty>) {
        let ints = match kind {
            Kind::Undefined | Kind::Null => 0,
            Kind::Number(Numbers::Any) => return lanes.push(Ty::Float),
            Kind::Entity(kinds) => {
                2 + usize::from(kinds.len() > 1) + usize::from(self.have_lists(kinds))
            }
            Kind::Object(site) if !self.notes.is(*site, Mark::Pinned) => {
                let start = lanes.len();
                if depth < DEEPEST {
                    for member in self.notes.site(*site).members.clone() {
                        self.lay_out(&member, depth + 1, lanes);
                    }
                }
                if depth < DEEPEST
                    && lanes.len() - start <= MOST_LANES
                    && !self.notes.is(*site, Mark::Pinned)
                {
                    return;
                }
                self.notes.mark(*site, Mark::Pinned);
                lanes.truncate(start);
                1
            }
            Kind::Fixed(_, nodes) => usize::from(nodes.len() > 1),
            Kind::Live { kind, lists, .. } => {
                3 + usize::from(self.have_lists(&[*kind])) + lists.len()
            }
            _ => 1,
        };
        lanes.resize(lanes.len() + ints, Ty::Int);
    }

    fn have_lists(&self, kinds: &[u16]) -> bool {
        kinds.iter().any(|kind| !self.game.schema.kinds[usize::from(*kind)].layout.lists.is_empty())
    }

    /// The type must hold the value.
    pub fn flatten(&mut self, value: &Value, ty: &Type) -> Vec<Reg> {
        let mut lanes = Vec::new();
        self.layout(ty);
        self.flatten_onto(value, ty, &mut lanes);
        lanes
    }

    fn flatten_onto(&mut self, value: &Value, ty: &Type, lanes: &mut Vec<Reg>) {
        if ty.0.len() > 1 {
            lanes.push(self.tag_in(value));
        }
        for (tag, kind) in &ty.0 {
            let case = value.cases().iter().find(|case| self.tag_of(case) == *tag);
            match (kind, case) {
                (Kind::Number(Numbers::Any), Some(Case::Number(number))) => {
                    lanes.push(self.float_of(*number))
                }
                (_, Some(Case::Number(Number { int: Some(int), .. }))) => lanes.push(int.reg),
                (
                    _,
                    Some(
                        Case::Bool(reg)
                        | Case::Text(reg)
                        | Case::Object(_, reg)
                        | Case::Array(_, reg),
                    ),
                ) => lanes.push(*reg),
                (Kind::Fixed(_, nodes), Some(Case::Fixed(.., reg))) => {
                    lanes.extend((nodes.len() > 1).then_some(*reg))
                }
                (Kind::Entity(kinds), Some(Case::Entity(entity))) => {
                    self.flatten_entity(entity, kinds, lanes)
                }
                (Kind::Live { kind, .. }, Some(Case::Live(Live { place, stamp, .. }))) => {
                    self.flatten_entity(&place.entity, &[*kind], lanes);
                    lanes.extend(place.path.iter().map(|(_, index)| *index).chain([*stamp]));
                }
                (Kind::Object(site), Some(Case::Record(_, members)))
                    if !self.notes.is(*site, Mark::Pinned) =>
                {
                    for (member, ty) in members.iter().zip(self.notes.site(*site).members.clone()) {
                        self.flatten_onto(member, &ty, lanes);
                    }
                }
                // A case that the value lacks, or one that the next walk will give an address.
                _ => {
                    let mut own = Vec::new();
                    self.lay_out_kind(kind, 0, &mut own);
                    lanes.extend(own.into_iter().map(|ty| self.code.constant(ty, 0)));
                }
            }
        }
    }

    fn flatten_entity(&self, entity: &Entity, kinds: &[u16], lanes: &mut Vec<Reg>) {
        lanes.extend([entity.id, entity.words]);
        lanes.extend((kinds.len() > 1).then_some(entity.kind));
        lanes.extend(self.have_lists(kinds).then_some(entity.lists));
    }

    /// A type with no kinds is of something that has never been given a value.
    pub fn assemble(&mut self, ty: &Type, lanes: &[Reg]) -> Flow<Value> {
        self.layout(ty);
        self.assemble_from(ty, &mut lanes.iter())
    }

    /// Lanes run out only in a walk whose notes have grown under it.
    fn lane(&mut self, lanes: &mut Lanes) -> Reg {
        lanes.next().copied().unwrap_or_else(|| self.code.define(Ty::Int, Op::Parameter))
    }

    fn assemble_from(&mut self, ty: &Type, lanes: &mut Lanes) -> Flow<Value> {
        match &ty.0[..] {
            [] => self.give_up(),
            [(_, kind)] => Ok(self.assemble_case(kind, lanes)?.into()),
            kinds => {
                let tag = self.lane(lanes);
                let cases = kinds.iter().map(|(_, kind)| self.assemble_case(kind, lanes));
                Ok(Value::Several(tag, cases.collect::<Flow<_>>()?))
            }
        }
    }

    fn assemble_case(&mut self, kind: &Kind, lanes: &mut Lanes) -> Flow<Case> {
        Ok(match kind {
            Kind::Undefined => Case::Undefined,
            Kind::Null => Case::Null,
            Kind::Bool => Case::Bool(self.lane(lanes)),
            Kind::Text => Case::Text(self.lane(lanes)),
            Kind::Number(Numbers::Any) => Case::Number(Number::float(self.lane(lanes))),
            Kind::Number(Numbers::Whole(least, most)) => {
                Case::Number(Number::int(self.lane(lanes), *least, *most))
            }
            Kind::Entity(kinds) => Case::Entity(self.assemble_entity(kinds.clone(), lanes)),
            Kind::Object(site) if self.notes.is(*site, Mark::Pinned) => {
                Case::Object(*site, self.lane(lanes))
            }
            Kind::Object(site) => {
                let types = self.notes.site(*site).members.clone();
                Case::Record(
                    *site,
                    types.iter().map(|ty| self.assemble_from(ty, lanes)).collect::<Flow<_>>()?,
                )
            }
            Kind::Array(site) => Case::Array(*site, self.lane(lanes)),
            Kind::Fixed(sort, nodes) => {
                let reg = match nodes.first().filter(|_| nodes.len() == 1) {
                    Some(only) => self.code.int((*only).into()),
                    None => self.lane(lanes),
                };
                Case::Fixed(*sort, nodes.clone(), reg)
            }
            Kind::Live { shape, kind, lists } => {
                let entity = self.assemble_entity([*kind].into(), lanes);
                let path = lists.iter().map(|list| (*list, self.lane(lanes))).collect();
                Case::Live(Live {
                    shape: *shape,
                    place: Place { entity, path },
                    stamp: self.lane(lanes),
                })
            }
        })
    }

    fn assemble_entity(&mut self, kinds: std::rc::Rc<[u16]>, lanes: &mut Lanes) -> Entity {
        let (id, words) = (self.lane(lanes), self.lane(lanes));
        let kind = if kinds.len() > 1 { self.lane(lanes) } else { self.code.int(kinds[0].into()) };
        let lists = if self.have_lists(&kinds) { self.lane(lanes) } else { self.code.int(0) };
        Entity { kinds, kind, id, words, lists }
    }

    /// In memory, each lane is one word.
    pub fn load_value(&mut self, ty: &Type, address: Reg, offset: usize) -> Flow<Value> {
        let layout = self.layout(ty).into_iter().enumerate();
        let lanes: Vec<Reg> = layout
            .map(|(at, ty)| self.code.load(Width::Whole(ty), address, offset + 8 * at))
            .collect();
        self.assemble(ty, &lanes)
    }

    pub fn store_value(&mut self, value: &Value, ty: &Type, address: Reg, offset: usize) {
        for (at, lane) in self.flatten(value, ty).into_iter().enumerate() {
            self.code.store(address, offset + 8 * at, lane);
        }
    }
}
