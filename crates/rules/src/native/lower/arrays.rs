//! A handler's own arrays.

use super::notes::{Family, Kind, Mark, Numbers, SiteId, Type, Typed};
use super::value::{Case, Number, Value};
use super::{Flow, Lowerer};
use crate::native::frame::{Array, offsets};
use crate::native::helpers;
use crate::native::ir::{Binary, Code, Reg, Ty, Unary, Width};
use crate::native::snapshot::Sort;

/// The room that an empty array starts with.
const FIRST_CAPACITY: usize = 8;

impl Lowerer<'_, '_> {
    pub fn tuple(&mut self, items: Vec<Value>) -> Flow<Value> {
        let site = self.notes.site_at(self.context, self.position, Family::Array(None));
        if self.notes.is(site, Mark::Pinned) {
            return self.new_array(site, &items).map(Value::from);
        }
        Ok(Case::Tuple(site, items.into()).into())
    }

    pub fn pin_tuple(&mut self, site: SiteId, items: &[Value]) -> Flow {
        self.notes.mark(site, Mark::Pinned);
        items.iter().try_for_each(|item| self.admit(site, item).map(drop))
    }

    /// Widens an array's items to hold a value. Returns their type, and the words in one.
    fn admit(&mut self, site: SiteId, item: &Value) -> Flow<(Type, usize)> {
        let own = self.type_of(item)?;
        self.notes.widen_member(site, 0, &own);
        Ok(self.items_of(site))
    }

    fn items_of(&mut self, site: SiteId) -> (Type, usize) {
        let ty = self.notes.site(site).members[0].clone();
        let words = self.layout(&ty).len();
        (ty, words)
    }

    pub fn new_array(&mut self, site: SiteId, items: &[Value]) -> Flow<Case> {
        self.pin_tuple(site, items)?;
        let ((ty, words), head) = (self.items_of(site), size_of::<Array>());
        let capacity = if items.is_empty() { FIRST_CAPACITY } else { items.len() };
        let address = self.allocate(head / 8 + capacity * words)?;
        let data = self.code.with(Binary::Add, address, head as i64);
        self.code.store(address, offsets::DATA, data);
        for (offset, value) in
            [(offsets::COUNT, items.len()), (offsets::CAPACITY, capacity), (offsets::HOLES, 0)]
        {
            let value = self.code.int(value as i64);
            self.code.store(address, offset, value);
        }
        for (at, item) in items.iter().enumerate() {
            self.store_value(item, &ty, address, head + 8 * at * words);
        }
        Ok(Case::Array(site, address))
    }

    /// An empty array of numbers, for a helper to fill.
    pub fn number_array(&mut self, typed: Option<Typed>, numbers: Numbers) -> Flow<(Case, Reg)> {
        let site = self.notes.site_at(self.context, self.position, Family::Array(typed));
        self.hold_numbers(site, numbers);
        let array = self.new_array(site, &[])?;
        let Case::Array(_, address) = array else { unreachable!("it was just made") };
        Ok((array, address))
    }

    pub fn hold_numbers(&mut self, site: SiteId, numbers: Numbers) {
        let tag = self.notes.tag(Family::Number);
        self.notes.widen_member(site, 0, &Type(vec![(tag, Kind::Number(numbers))]));
    }

    /// `new Uint8Array(contents)` and the like.
    pub fn typed_array(&mut self, typed: Typed, contents: &Case) -> Flow<Value> {
        if !contents.is_primitive() {
            let items = self.call_root("arrayFrom", [contents.clone().into()])?;
            let length = self.dispatch(&items, |this, items| this.length(items))?;
            let array = self.dispatch(&length, |this, length| this.typed_array(typed, length))?;
            return self.call_root("copyItems", [items, array]);
        }
        let numbers = match typed {
            Typed::Unsigned(bits) => Numbers::between(0, (1 << bits) - 1),
            Typed::Signed(bits) => Numbers::between(-1 << (bits - 1), 1 << (bits - 1)),
            Typed::Single | Typed::Double => Numbers::Any,
        };
        let length = self.whole(&contents.clone().into())?;
        let (array, address) = self.number_array(Some(typed), numbers)?;
        self.attempt(helpers::FILL_WITH_ZEROS, &[address, length]).map(|_| array.into())
    }

    /// `Array(length)`
    pub fn sparse_array(&mut self, length: Number) -> Flow<Value> {
        let site = self.notes.site_at(self.context, self.position, Family::Array(None));
        self.notes.mark(site, Mark::Sparse);
        let (array, length) = (self.new_array(site, &[])?, self.int_of(length)?.reg);
        let is_valid = self.code.with(Binary::Below, length, 1 << 24);
        self.require(is_valid)?;
        if let Case::Array(_, address) = array {
            self.code.store(address, offsets::HOLES, length);
        }
        Ok(array.into())
    }

    /// Before every item of an array is set to this value.
    pub fn close_holes(&mut self, array: &Case, item: &Value) -> Flow {
        let Case::Array(site, address) = *array else { return Ok(()) };
        if self.notes.is(site, Mark::Sparse) {
            let words = self.admit(site, item)?.1;
            let words = self.code.int(words as i64);
            self.attempt(helpers::CLOSE_HOLES, &[address, words])?;
        }
        Ok(())
    }

    /// The entities that a search has streamed. Undefined if the array comes to hold other things too.
    pub fn found(&mut self, kind: u16) -> Flow<Value> {
        let site = self.notes.site_at(self.context, self.position, Family::Array(None));
        let only = Type(vec![(self.notes.tag(Family::Entity), Kind::Entity([kind].into()))]);
        self.notes.widen_member(site, 0, &only);
        let (ty, words) = self.items_of(site);
        if ty.0 != only.0 {
            return Ok(Value::UNDEFINED);
        }
        let (array, operands) =
            (self.new_array(site, &[])?, [kind.into(), words as i64].map(|it| self.code.int(it)));
        let Case::Array(_, address) = array else { unreachable!("it was just made") };
        self.attempt(helpers::FOUND, &[address, operands[0], operands[1]]).map(|_| array.into())
    }

    pub fn is_all_holes(&self, site: SiteId) -> bool {
        self.notes.is(site, Mark::Sparse) && self.notes.site(site).members[0].0.is_empty()
    }

    /// An array that has holes is only read, or filled in order.
    fn require_dense(&mut self, site: SiteId, address: Reg) -> Flow {
        if !self.notes.is(site, Mark::Sparse) {
            return Ok(());
        }
        let holes = self.code.load_int(address, offsets::HOLES);
        let has_none = self.not(holes);
        self.require(has_none)
    }

    pub fn is_sequence(&mut self, case: &Case) -> bool {
        match case {
            Case::Live(live) => self.shape_type(live.shape) == "list",
            _ => matches!(
                case,
                Case::Tuple(..) | Case::Array(..) | Case::Fixed(Sort::Array | Sort::Io, ..)
            ),
        }
    }

    pub fn is_typed(&self, case: &Case) -> bool {
        matches!(case, Case::Array(site, _) if self.notes.site(*site).typed.is_some())
    }

    pub fn length(&mut self, items: &Case) -> Flow<Value> {
        match items {
            Case::Tuple(_, items) => Ok(self.number(items.len() as f64).into()),
            Case::Array(site, address) => {
                self.require_thawed(*site, *address, Mark::Loose)?;
                let mut length = self.code.load_int(*address, offsets::COUNT);
                if self.notes.is(*site, Mark::Sparse) {
                    let holes = self.code.load_int(*address, offsets::HOLES);
                    length = self.code.binary(Binary::Add, length, holes);
                }
                Ok(Number::int(length, 0, 1 << 25).into())
            }
            Case::Fixed(Sort::Io, ..) => Ok(self.number(tickroom_engine::IO_LEN as f64).into()),
            Case::Fixed(_, nodes, which) => self.fixed_length(nodes, *which),
            _ => self.call_root("lengthOf", [items.clone().into()]),
        }
    }

    pub fn length_reg(&mut self, items: &Case) -> Flow<Reg> {
        let length = self.length(items)?;
        self.whole(&length)
    }

    fn item_address(&mut self, array: Reg, index: Reg, words: usize) -> Reg {
        let data = self.code.load_int(array, offsets::DATA);
        self.code.item(data, index, 8 * words)
    }

    /// With `is_there`, an index out of range gives the run up.
    pub fn item(&mut self, items: &Case, index: Number, is_there: bool) -> Flow<Value> {
        let int = self.int_of(index)?;
        match (items, self.code.known(int.reg)) {
            (Case::Live(_), _) => {
                let index = Number { int: Some(int), float: None };
                return self.call_root(
                    if is_there { "itemOf" } else { "itemOrUndefined" },
                    [items.clone().into(), index.into()],
                );
            }
            (Case::Tuple(_, items), Some(at)) => {
                return Ok(items.get(at as usize).cloned().unwrap_or(Value::UNDEFINED));
            }
            (Case::Tuple(site, items), None) => {
                return self
                    .new_array(*site, items)
                    .and_then(|array| self.item(&array, index, is_there));
            }
            _ => {}
        }
        let length = match items {
            // Its holes all come last, so they read as what is past its end.
            Case::Array(site, address) => {
                self.require_thawed(*site, *address, Mark::Loose)?;
                self.code.load_int(*address, offsets::COUNT)
            }
            _ => self.length_reg(items)?,
        };
        let always =
            self.code.known(length).is_some_and(|length| int.least >= 0 && int.most < length);
        let is_within = if always {
            self.code.int(1)
        } else {
            self.code.binary(Binary::Below, int.reg, length)
        };
        let read = |this: &mut Self| match items {
            Case::Array(site, address) => {
                let (ty, words) = this.items_of(*site);
                let address = this.item_address(*address, int.reg, words);
                this.load_value(&ty, address, 0)
            }
            Case::Fixed(Sort::Io, ..) => {
                let address = this.code.item(Code::FRAME, int.reg, 8);
                Ok(Number::float(this.code.load(Width::Whole(Ty::Float), address, offsets::IO))
                    .into())
            }
            Case::Fixed(_, nodes, which) => this.fixed_item(nodes, *which, int.reg),
            _ => this.give_up(),
        };
        if is_there {
            return self.require(is_within).and_then(|()| read(self));
        }
        self.choose(is_within, read, |this| {
            if this.code.known(is_within).is_none() {
                this.rarely()?;
            }
            Ok(Value::UNDEFINED)
        })
    }

    pub fn set_item(&mut self, items: &Case, index: Number, value: &Value) -> Flow {
        let int = self.int_of(index)?;
        let index = int.reg;
        let Some((site, address)) = self.pinned(items)? else {
            return match items {
                Case::Live(_) => {
                    let index = Number { int: Some(int), float: None };
                    self.call_root("setItem", [items.clone().into(), index.into(), value.clone()])
                        .map(drop)
                }
                Case::Fixed(Sort::Io, ..) => self.set_io(index, value),
                _ => self.give_up(),
            };
        };
        let typed = self.notes.site(site).typed;
        let value = typed.map_or(Ok(value.clone()), |typed| self.coerced(typed, value))?;
        let (ty, words) = self.admit(site, &value)?;
        self.require_thawed(site, address, Mark::Freezes)?;
        let count = self.code.load_int(address, offsets::COUNT);
        let (is_within, mut ready) = (self.code.binary(Binary::Below, index, count), Vec::new());
        if typed.is_some() {
            self.require(is_within)?;
        } else {
            self.divert(is_within, &mut ready)?;
            let is_next = self.code.binary(Binary::Equal, index, count);
            if self
                .require(is_next)
                .and_then(|()| self.lengthen(site, address, count, words))
                .is_ok()
            {
                ready.push(self.leave());
            }
            self.join(ready)?;
        }
        let address = self.item_address(address, index, words);
        self.store_value(&value, &ty, address, 0);
        Ok(())
    }

    fn set_io(&mut self, index: Reg, value: &Value) -> Flow {
        let is_within = self.code.with(Binary::Below, index, tickroom_engine::IO_LEN as i64);
        self.require(is_within)?;
        let (number, address) = (self.numeric(value)?, self.code.item(Code::FRAME, index, 8));
        let float = self.float_of(number);
        self.code.store(address, offsets::IO, float);
        Ok(())
    }

    fn coerced(&mut self, typed: Typed, value: &Value) -> Flow<Value> {
        let number = self.numeric(value)?;
        let int = match typed {
            Typed::Signed(bits) => self.wrapped(number, bits, true)?,
            Typed::Unsigned(bits) => self.wrapped(number, bits, false)?,
            Typed::Double => return Ok(Number::float(self.float_of(number)).into()),
            Typed::Single => {
                let float = self.float_of(number);
                return Ok(Number::float(self.code.unary(Unary::Single, float)).into());
            }
        };
        Ok(Number { int: Some(int), float: None }.into())
    }

    /// Makes room for one more item, which the caller then stores.
    fn lengthen(&mut self, site: SiteId, address: Reg, count: Reg, words: usize) -> Flow {
        let capacity = self.code.load_int(address, offsets::CAPACITY);
        let (has_room, mut ready) = (self.code.binary(Binary::Below, count, capacity), Vec::new());
        self.divert(has_room, &mut ready)?;
        self.code.go_cold();
        let words = self.code.int(words as i64);
        self.attempt(helpers::GROW, &[address, words])?;
        ready.push(self.leave());
        self.join(ready)?;
        let longer = self.code.with(Binary::Add, count, 1);
        self.code.store(address, offsets::COUNT, longer);
        if self.notes.is(site, Mark::Sparse) {
            let holes = self.code.load_int(address, offsets::HOLES);
            let fewer = self.code.with(Binary::Sub, holes, 1);
            let fewer = self.code.with(Binary::Max, fewer, 0);
            self.code.store(address, offsets::HOLES, fewer);
        }
        Ok(())
    }

    pub fn append(&mut self, array: &Case, item: &Value) -> Flow {
        let Some((site, address)) = self.pinned(array)? else { return self.give_up() };
        let (ty, words) = self.admit(site, item)?;
        self.require_thawed(site, address, Mark::Freezes)?;
        self.require_dense(site, address)?;
        let count = self.code.load_int(address, offsets::COUNT);
        self.lengthen(site, address, count, words)?;
        let address = self.item_address(address, count, words);
        self.store_value(item, &ty, address, 0);
        Ok(())
    }

    pub fn shorten(&mut self, array: &Case, length: &Value) -> Flow {
        let Some((site, address)) = self.pinned(array)?.filter(|_| !self.is_typed(array)) else {
            return self.give_up();
        };
        self.require_thawed(site, address, Mark::Freezes)?;
        self.require_dense(site, address)?;
        let (length, count) = (self.whole(length)?, self.code.load_int(address, offsets::COUNT));
        let beyond = self.code.with(Binary::Add, count, 1);
        let is_shorter = self.code.binary(Binary::Below, length, beyond);
        self.require(is_shorter)?;
        self.code.store(address, offsets::COUNT, length);
        Ok(())
    }
}
