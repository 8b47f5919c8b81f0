//! Entities and engine calls. Fields are read in place; all else goes through the engine's table.

use std::mem::offset_of;
use std::rc::Rc;

use tickroom_engine::schema::Visibility;
use tickroom_engine::{self as engine, CALL_UNITS, KindId, Layout, Rows, Scalar};

use super::value::{Case, Entity, Number, Place, Value};
use super::{Flow, Lowerer};
use crate::native::frame::offsets;
use crate::native::helpers;
use crate::native::ir::{Binary, Code, Reg, Unary, Width};
use crate::native::snapshot::{Member, NodeId};
use crate::native::texts::TextId;

/// Where in a `Vec` the address of its items is. Rust does not say, but keeps it the same for a type.
#[allow(unsafe_code)]
fn items_offset<T>(sample: T) -> usize {
    let items = vec![sample];
    // SAFETY: a `Vec` is three words with no padding, or this does not compile.
    let words: [usize; 3] = unsafe { std::ptr::from_ref(&items).cast::<[usize; 3]>().read() };
    const { assert!(size_of::<Vec<T>>() == size_of::<[usize; 3]>()) };
    8 * words
        .iter()
        .position(|word| *word == items.as_ptr() as usize)
        .expect("a Vec holds its address")
}

/// A row of the room, found in memory.
pub(super) struct Row<'s> {
    pub layout: &'s Layout,
    pub words: Reg,
    pub lists: Reg,
}

impl<'a> Lowerer<'a, '_> {
    pub fn buffers(&mut self, rows: Reg, offset: usize) -> (Reg, Reg) {
        let words = self.code.load_int(rows, offset + offset_of!(Rows, words) + items_offset(0u32));
        (
            words,
            self.code
                .load_int(rows, offset + offset_of!(Rows, lists) + items_offset(Rows::default())),
        )
    }

    pub fn list_length(&mut self, lists: Reg, list: u16) -> Reg {
        let offset = usize::from(list) * size_of::<Rows>() + offset_of!(Rows, len);
        let known = self.open_list(lists, list).map(|open| open.length);
        known.unwrap_or_else(|| self.code.load(Width::U32, lists, offset))
    }

    /// Finds the entity that has an id, and checks that it is of this kind.
    pub fn locate(&mut self, id: Number, kind: Number) -> Flow<Entity> {
        let [id, kind] = [id, kind].map(|number| match number.int {
            Some(int) => int.reg,
            None => {
                let float = self.float_of(number);
                self.code.unary(Unary::ToInt, float)
            }
        });
        let address = self.code.call(helpers::LOCATE, &[Code::FRAME, id]);
        self.require(address)?;
        let actual = self.code.load(
            Width::U16,
            address,
            offset_of!(engine::Entity, kind) + offset_of!(KindId, 0),
        );
        let is_right = self.code.binary(Binary::Equal, actual, kind);
        self.require(is_right)?;
        let kinds: Rc<[u16]> = match self.code.known(kind) {
            Some(known) => [known as u16].into(),
            None => {
                let seat = self.code.int(KindId::SEAT.0.into());
                let is_declared = self.code.binary(Binary::Less, seat, kind);
                self.require(is_declared)?;
                self.game.schema.declared_kinds().map(|(kind, _)| kind.0).collect()
            }
        };
        if kinds.first().is_none_or(|kind| usize::from(*kind) >= self.game.schema.kinds.len()) {
            return self.give_up();
        }
        let (words, lists) = self.buffers(address, offset_of!(engine::Entity, row));
        let id = self.code.load(Width::U32, address, offset_of!(engine::Entity, id));
        Ok(Entity { kinds, kind, id, words, lists })
    }

    fn prototype(&mut self, kind: u16) -> Option<NodeId> {
        let all = self.member_of(crate::native::snapshot::ROOTS, "prototypes")?.node()?;
        self.game.snapshot.node(all).items.get(usize::from(kind))?.node()
    }

    pub fn field_names(&mut self, kind: u16) -> Vec<TextId> {
        let Some(prototype) = self.prototype(kind) else { return Vec::new() };
        let snapshot = self.game.snapshot;
        let is_field = |name: &TextId| {
            matches!(snapshot.member(prototype, *name), Some(Member::Accessors { .. }))
        };
        snapshot.names(Some(prototype)).into_iter().filter(is_field).collect()
    }

    /// Does something for each member that an entity may have under a key, by the kinds that have it.
    fn by_member(
        &mut self,
        entity: &Entity,
        key: TextId,
        mut then: impl FnMut(&mut Self, Case, Option<Member>) -> Flow<Value>,
    ) -> Flow<Value> {
        let mut groups: Vec<(Option<Member>, Vec<u16>)> = Vec::new();
        for &kind in &*entity.kinds {
            let member = self.prototype(kind).and_then(|node| self.game.snapshot.member(node, key));
            match groups.iter_mut().find(|(known, _)| *known == member) {
                Some((_, kinds)) => kinds.push(kind),
                None => groups.push((member, vec![kind])),
            }
        }
        let test = |this: &mut Self, (_, kinds): &(_, Vec<u16>)| {
            let results: Vec<_> = entity
                .kinds
                .iter()
                .map(|kind| ((*kind).into(), this.code.int(kinds.contains(kind).into())))
                .collect();
            this.by_selector(entity.kind, &results)
        };
        self.switch(&groups, test, |this, (member, kinds)| {
            then(this, Case::Entity(Entity { kinds: kinds[..].into(), ..entity.clone() }), *member)
        })
    }

    pub fn entity_member(&mut self, entity: &Entity, key: TextId) -> Flow<Value> {
        match self.texts.text(key) {
            "id" => Ok(self.id_of(Place { entity: entity.clone(), path: [].into() })),
            "kind" if !entity.kinds.contains(&KindId::SEAT.0) => {
                let mut name = |kind: &u16| {
                    self.code
                        .int(self.texts.id(&self.game.schema.kinds[usize::from(*kind)].name).into())
                };
                let names: Vec<_> =
                    entity.kinds.iter().map(|kind| ((*kind).into(), name(kind))).collect();
                Ok(Case::Text(self.by_selector(entity.kind, &names)).into())
            }
            _ => self.by_member(entity, key, |this, entity, member| {
                this.inherited(&entity, member, key)
            }),
        }
    }

    pub fn set_entity_member(&mut self, entity: &Entity, key: TextId, value: &Value) -> Flow {
        let set = |this: &mut Self, entity, member| match member {
            Some(Member::Accessors { set, .. }) => {
                this.call_setter(set, entity, value).map(|()| Value::UNDEFINED)
            }
            _ => this.give_up(),
        };
        self.by_member(entity, key, set).map(drop)
    }

    /// An entity's id, in a register of its own that stands for a row of it in an engine call.
    pub fn id_of(&mut self, place: Place) -> Value {
        let id = self.code.unary(Unary::Copy, place.entity.id);
        self.places.insert(id, place);
        Number::int(id, 1, u32::MAX.into()).into()
    }

    /// `None` if the engine has to judge the read: a step may not see all that `hidden` finds.
    pub fn row(
        &mut self,
        place: &Place,
        hidden: impl Fn(&Layout) -> bool,
    ) -> Flow<Option<Row<'a>>> {
        let kinds = place
            .entity
            .kinds
            .iter()
            .map(|kind| &self.game.schema.kinds[usize::from(*kind)].layout);
        let is_hidden = |layout: &Layout| match place.path.first() {
            Some((list, _)) => layout.lists[usize::from(*list)].visibility != Visibility::Public,
            None => hidden(layout),
        };
        let mut layout = kinds.clone().next().expect("an entity has a kind");
        if self.is_step && kinds.clone().any(is_hidden) {
            return Ok(None);
        }
        let (mut words, mut lists) = (place.entity.words, place.entity.lists);
        for &(list, index) in &*place.path {
            let offset = usize::from(list) * size_of::<Rows>();
            let (length, open) = (self.list_length(lists, list), self.open_list(lists, list));
            let is_within = self.code.binary(Binary::Below, index, length);
            self.require(is_within)?;
            layout = &layout.lists[usize::from(list)].item;
            let (all_words, all_lists) = self.buffers(lists, offset);
            let all_words = open.map_or(all_words, |open| open.words);
            words = self.code.item(all_words, index, 4 * layout.words.len());
            lists = self.code.item(all_lists, index, size_of::<Rows>() * layout.lists.len());
        }
        Ok(Some(Row { layout, words, lists }))
    }

    /// The type of a column, if it is the same in each kind that the entity may have.
    pub fn scalar_at(&self, place: &Place, word: usize) -> Option<Scalar> {
        let mut scalars = place.entity.kinds.iter().map(|kind| {
            let root = &self.game.schema.kinds[usize::from(*kind)].layout;
            let layout = place.path.iter().try_fold(root, |layout, (list, _)| {
                Some(&layout.lists.get(usize::from(*list))?.item)
            })?;
            Some(layout.words.get(word)?.scalar)
        });
        let first = scalars.next()??;
        scalars.all(|scalar| scalar == Some(first)).then_some(first)
    }

    /// The least and the most that a column can hold, if its values are whole.
    pub fn range(scalar: Scalar) -> Option<(i64, i64)> {
        match scalar {
            Scalar::F32 | Scalar::Coordinate | Scalar::Fix | Scalar::Angle | Scalar::Held => None,
            Scalar::Pulse => Some((0, u32::MAX.into())),
            _ => Some([f64::MIN, f64::MAX].map(|far| scalar.load(scalar.store(far)) as i64))
                .map(|[least, most]| (least.min(0), most)),
        }
    }

    /// As [`Scalar::load`].
    fn load_word(&mut self, row: &Row, word: usize, scalar: Scalar) -> Number {
        let float = match (scalar, Self::range(scalar)) {
            (_, Some((least, most))) => {
                let width = if least < 0 { Width::I32 } else { Width::U32 };
                return Number::int(self.code.load(width, row.words, 4 * word), least, most);
            }
            (Scalar::F32 | Scalar::Coordinate, _) => {
                self.code.load(Width::F32, row.words, 4 * word)
            }
            _ => {
                let (mut steps, step) =
                    (self.code.load(Width::I32, row.words, 4 * word), scalar.load(1));
                let (op, by) = if scalar == Scalar::Angle {
                    (Binary::Mul, step)
                } else {
                    (Binary::Div, step.recip().round())
                };
                if scalar == Scalar::Angle {
                    steps = self.code.unary(Unary::Signed(16), steps);
                }
                let (steps, by) = (self.code.unary(Unary::ToFloat, steps), self.code.float(by));
                self.code.binary(op, steps, by)
            }
        };
        self.finite.insert(float);
        Number::float(float)
    }

    /// Reads a run of columns in place, at the engine's charge for it.
    fn read_in_place(
        &mut self,
        place: &Place,
        words: std::ops::Range<usize>,
        units: usize,
    ) -> Flow<Option<Vec<Number>>> {
        let Some(scalars) =
            words.clone().map(|word| self.scalar_at(place, word)).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let hidden = |layout: &Layout| {
            layout.words[words.clone()].iter().any(|column| column.visibility != Visibility::Public)
        };
        let Some(row) = self.row(place, hidden)? else { return Ok(None) };
        self.owed += units as i64;
        Ok(Some(
            words.zip(scalars).map(|(word, scalar)| self.load_word(&row, word, scalar)).collect(),
        ))
    }

    /// The place that a call's first argument stands for, and its second as a column.
    fn addressed(&self, numbers: &[Number]) -> Option<(Place, usize)> {
        let place = self.places.get(&numbers.first()?.int?.reg)?.clone();
        Some((place, self.known_number(*numbers.get(1)?)? as usize))
    }

    /// `call(op, ...numbers)`. An answer that is an error gives the run up.
    pub fn engine_call(&mut self, op: engine::Op, numbers: &[Number]) -> Flow<Number> {
        let addressed = self.addressed(numbers);
        match (op, &addressed) {
            (engine::Op::Math, _) => {
                let zero = self.number(0.0);
                let operands =
                    [0, 1, 2].map(|at| self.float_of(numbers.get(at).copied().unwrap_or(zero)));
                return Ok(Number::float(self.code.call(helpers::MATH, &operands)));
            }
            (engine::Op::Get, Some((place, word))) => {
                if let Some(read) =
                    self.read_in_place(place, *word..word + 1, CALL_UNITS as usize)?
                {
                    return Ok(read[0]);
                }
            }
            (engine::Op::Length, Some((place, list))) => {
                let hidden = |layout: &Layout| layout.lists[*list].visibility != Visibility::Public;
                if let Some(row) =
                    self.row(place, hidden)?.filter(|row| *list < row.layout.lists.len())
                {
                    let length = self.list_length(row.lists, *list as u16);
                    return Ok(Number::int(length, 0, row.layout.lists[*list].max.into()));
                }
            }
            (
                engine::Op::Set | engine::Op::SetVector | engine::Op::SetVector3,
                Some((place, word)),
            ) => {
                let count = op as usize - engine::Op::Set as usize + 1;
                return self.write_field(place, *word, &numbers[2..2 + count], |this| {
                    this.ask_engine(op, numbers).map(drop)
                });
            }
            _ => {}
        }
        self.ask_engine(op, numbers)
    }

    fn ask_engine(&mut self, op: engine::Op, numbers: &[Number]) -> Flow<Number> {
        let addressed = self.addressed(numbers);
        // The engine takes a path only for the calls that are about a field.
        let place = numbers.first().and_then(|id| self.places.get(&id.int?.reg)).cloned();
        for &(list, index) in place.iter().flat_map(|place| &*place.path) {
            let step = [self.number(list.into()), Number::int(index, 0, u32::MAX.into())];
            self.through_table(engine::Op::Enter, &step)?;
        }
        let answer = self.through_table(op, numbers)?;
        let scalar = addressed
            .filter(|_| op == engine::Op::Get)
            .and_then(|(place, word)| self.scalar_at(&place, word));
        let range = match op {
            engine::Op::Get => scalar.and_then(Self::range),
            engine::Op::Length
            | engine::Op::All
            | engine::Op::Near
            | engine::Op::InBox
            | engine::Op::Seats => Some((0, 1 << 20)),
            _ => None,
        };
        Ok(match range {
            Some((least, most)) => Number::int(self.code.unary(Unary::ToInt, answer), least, most),
            None => Number::float(answer),
        })
    }

    fn through_table(&mut self, op: engine::Op, numbers: &[Number]) -> Flow<Reg> {
        if numbers.len() > size_of::<engine::Args>() / 8 {
            return self.give_up();
        }
        for (at, number) in numbers.iter().enumerate() {
            let float = self.float_of(*number);
            self.code.store(Code::FRAME, offsets::ARGUMENTS + 8 * at, float);
        }
        // One that is left out counts as 0. Only these calls are ever made with fewer than they take.
        if matches!(op, engine::Op::Read | engine::Op::Write) {
            let zero = self.code.float(0.0);
            (numbers.len()..5)
                .for_each(|at| self.code.store(Code::FRAME, offsets::ARGUMENTS + 8 * at, zero));
        }
        let op = self.code.int(op as i64);
        let (answer, failed) =
            (self.code.call(helpers::CALL, &[Code::FRAME, op]), self.code.float(f64::NEG_INFINITY));
        let worked = self.code.binary(Binary::Less, failed, answer);
        self.require(worked)?;
        self.finite.insert(answer);
        Ok(answer)
    }

    /// `callForVector(Read, id, word, axes)`
    pub fn read_vector(&mut self, numbers: &[Number]) -> Flow<Value> {
        let axes = numbers.get(2).and_then(|axes| self.known_number(*axes));
        let (Some((place, word)), Some(axes)) =
            (self.addressed(numbers), axes.map(|axes| axes as usize))
        else {
            return self.unsupported("a vector of an entity that is not known");
        };
        let read =
            match self.read_in_place(&place, word..word + axes, CALL_UNITS as usize + axes)? {
                Some(read) => read,
                None => {
                    self.engine_call(engine::Op::Read, numbers)?;
                    let mut load = |axis: usize| {
                        self.code.load(
                            Width::Whole(crate::native::ir::Ty::Float),
                            Code::FRAME,
                            offsets::IO + 8 * axis,
                        )
                    };
                    (0..axes).map(|axis| Number::float(load(axis))).collect()
                }
            };
        let members = ["x", "y", "z"]
            .into_iter()
            .zip(read)
            .map(|(axis, number)| (self.texts.id(axis), number.into()))
            .collect();
        let vector = self.object(members, None)?;
        vector.cases().iter().try_for_each(|case| self.freeze(case))?;
        Ok(vector)
    }
}
