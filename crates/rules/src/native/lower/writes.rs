//! Writing numbers to fields without the engine's table of calls.

use tickroom_engine::schema::Visibility;
use tickroom_engine::{CALL_UNITS, Layout, Rows, Scalar, limits};

use super::value::{Entity, Number, Place};
use super::{Flow, Lowerer};
use crate::native::frame::offsets;
use crate::native::helpers;
use crate::native::ir::{Binary, Code, Op, Reg, Ty, Unary};

/// The list that has just been written in place. Until the next call it stays open, as long and
/// where it is, so more reads and writes need not look.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct OpenList {
    lists: Reg,
    list: u16,
    pub length: Reg,
    pub words: Reg,
    /// [`Code::calls`] when it was written.
    calls: usize,
}

impl Lowerer<'_, '_> {
    /// As [`Scalar::store`], which does all but the commonest cases. `scalar` is the schema's own.
    fn word_for(&mut self, scalar: &Scalar, number: Number) -> Reg {
        let is_count = !matches!(scalar, Scalar::Bit | Scalar::Press | Scalar::Pulse);
        match (number.int, Self::range(*scalar).filter(|_| is_count), scalar) {
            (Some(int), Some((least, most)), _) => {
                let low = if int.least < least {
                    self.code.with(Binary::Max, int.reg, least)
                } else {
                    int.reg
                };
                if int.most > most { self.code.with(Binary::Min, low, most) } else { low }
            }
            (.., Scalar::Coordinate) => {
                let (float, [limit, zero]) = (
                    self.float_of(number),
                    [limits::COORDINATE, 0.0].map(|it| self.code.float(it)),
                );
                let size = self.code.unary(Unary::Abs, float);
                let (is_within, is_beyond) = (
                    self.code.binary(Binary::AtMost, size, limit),
                    self.code.binary(Binary::Less, limit, size),
                );
                let words = [float, zero, self.code.binary(Binary::CopySign, limit, float)];
                let [own, zero, edge] =
                    words.map(|float| self.code.unary(Unary::SingleBits, float));
                let outside = self.code.select(is_beyond, edge, zero);
                self.code.select(is_within, own, outside)
            }
            _ => {
                let operands =
                    [self.code.int(std::ptr::from_ref(scalar) as i64), self.float_of(number)];
                self.code.call(helpers::ROUND, &operands)
            }
        }
    }

    /// `Set` and its like. `by_call` is the way through the table.
    pub fn write_field(
        &mut self,
        place: &Place,
        first: usize,
        numbers: &[Number],
        by_call: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow<Number> {
        let (columns, done) = (first..first + numbers.len(), self.number(0.0));
        let is_known = columns.clone().all(|word| self.scalar_at(place, word).is_some());
        let hidden = |layout: &Layout| {
            layout.words[columns.clone()]
                .iter()
                .any(|column| column.visibility != Visibility::Public)
        };
        let is_direct = is_known && place.path.len() < 2 && !self.game.is_audited;
        let row = if is_direct { self.row(place, hidden)? } else { None };
        let is_plain = |layout: &Layout| {
            layout.dirs.iter().all(|dir| !columns.contains(&usize::from(dir.start)))
        };
        let Some(row) = row.filter(|row| {
            is_plain(row.layout) && (place.path.is_empty() || row.layout.lists.is_empty())
        }) else {
            return by_call(self).map(|()| done);
        };
        let words = row.layout.words[columns].iter().zip(numbers);
        let words: Vec<Reg> =
            words.map(|(column, number)| self.word_for(&column.scalar, *number)).collect();
        let Some(&(list, _)) = place.path.first() else {
            let write =
                [helpers::WRITE_ONE, helpers::WRITE_TWO, helpers::WRITE_THREE][words.len() - 1];
            let first = self.code.int(first as i64);
            self.owed += i64::from(CALL_UNITS);
            return self
                .attempt(write, &[&[place.entity.id, first], &words[..]].concat())
                .map(|_| done);
        };

        let mut ends = Vec::new();
        if self.open_list(place.entity.lists, list).is_none() {
            self.make_open(&place.entity, list, |this| {
                ends.extend(this.rarely().and_then(|()| by_call(this)).ok().map(|()| this.leave()));
            })?;
        }
        for (at, value) in (first..).zip(words) {
            self.code
                .add(Ty::Int, Op::StoreWord { address: row.words, offset: 4 * at as i32, value });
        }
        self.owed += i64::from(CALL_UNITS);
        ends.insert(0, self.leave());
        self.join(ends).map(|()| done)
    }

    /// What is known of one of these lists, if it is surely still open.
    pub fn open_list(&self, lists: Reg, list: u16) -> Option<OpenList> {
        self.open.filter(|it| (it.lists, it.list, it.calls) == (lists, list, self.code.calls))
    }

    /// Goes on where the list may be written in place. `otherwise` is walked where it may not.
    fn make_open(&mut self, entity: &Entity, list: u16, otherwise: impl FnOnce(&mut Self)) -> Flow {
        let (lists, offset) = (entity.lists, usize::from(list) * size_of::<Rows>());
        // Opening a list neither moves nor resizes it.
        let (length, (words, _)) = (self.list_length(lists, list), self.buffers(lists, offset));
        let address = self.code.with(Binary::Add, lists, offset as i64);
        let (open, mut ready) = (self.code.load_int(Code::FRAME, offsets::OPEN_LIST), Vec::new());
        let is_open = self.code.binary(Binary::Equal, open, address);
        self.divert(is_open, &mut ready)?;
        self.code.go_cold();
        let number = self.code.int(list.into());
        let has_opened = self.attempt(helpers::OPEN_LIST, &[entity.id, number, address])?;
        self.divert(has_opened, &mut ready)?;
        otherwise(self);
        self.join(ready)?;
        self.open = Some(OpenList { lists, list, length, words, calls: self.code.calls });
        Ok(())
    }
}
