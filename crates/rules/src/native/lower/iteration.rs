//! Going through anything that has items.

use super::calls::Arguments;
use super::flow::Edge;
use super::value::{Case, Cursor, Number, Value};
use super::{Flow, Lowerer};
use crate::native::ir::{Binary, Reg, Ty};
use crate::native::snapshot::Sort;

/// The runtime's loops over literals up to this long are unrolled, so that each item stays known.
pub(super) const LONGEST_UNROLLED: usize = 16;
/// So are a handler's first few loops over constant tables, if they come to no more than this.
const MOST_UNROLLED_LOOPS: usize = 3;
const MOST_UNROLLED_OPERATIONS: usize = 1500;

/// One turn of a loop over items, which may leave it by adding to the edges.
type Turn<'t, L> = dyn FnMut(&mut L, Value, &mut Vec<Edge>) -> Flow + 't;

impl Lowerer<'_, '_> {
    pub fn iterate(&mut self, items: &Value, turn: &mut Turn<Self>) -> Flow {
        self.dispatch(items, |this, case| this.iterate_case(case, turn).map(|()| Value::UNDEFINED))
            .map(drop)
    }

    fn iterate_case(&mut self, items: &Case, turn: &mut Turn<Self>) -> Flow {
        let node = self.node_of(&items.clone().into()).map(|id| self.game.snapshot.node(id));
        let table = node.filter(|it| it.sort == Sort::Array && it.items.len() <= LONGEST_UNROLLED);
        let (here, size) = ((self.context, self.position), self.code.size);
        let is_short = table.is_some() && self.notes.unrolled.contains(&here);
        match (items, node) {
            (Case::Tuple(_, items), _) if self.is_trusted() && items.len() <= LONGEST_UNROLLED => {
                self.unroll(items, turn)
            }
            (_, Some(node)) if node.unrolls || is_short => {
                let items =
                    node.items.iter().map(|item| self.constant(*item)).collect::<Flow<Vec<_>>>()?;
                self.unroll(&items, turn)
            }
            (Case::Tuple(site, items), _) => {
                self.new_array(*site, items).and_then(|array| self.iterate_case(&array, turn))
            }
            (Case::Cursor(cursor), _) => self.exhaust(cursor, turn),
            _ if self.is_sequence(items) => {
                // As in `[...Array(3)]`. The runtime's own loops may have to pass over holes.
                let is_blank = !self.is_trusted()
                    && matches!(items, Case::Array(site, _) if self.is_all_holes(*site));
                let ended = self.count_up(
                    |this| this.length_reg(items),
                    |this, index, exits| {
                        this.item(items, index, !is_blank).and_then(|item| turn(this, item, exits))
                    },
                );
                let turn_size = self.code.size - size;
                if table.is_some_and(|it| it.items.len() * turn_size <= MOST_UNROLLED_OPERATIONS)
                    && self.notes.unrolled.len() < MOST_UNROLLED_LOOPS
                {
                    self.notes.have_grown |= self.notes.unrolled.insert(here);
                }
                ended
            }
            (Case::Undefined | Case::Null, _) => self.give_up(),
            (Case::Text(_), _) => self
                .call_root("characters", [items.clone().into()])
                .and_then(|characters| self.iterate(&characters, turn)),
            (
                Case::Record(..) | Case::Object(..) | Case::Fixed(Sort::Object, ..) | Case::Live(_),
                _,
            ) => {
                let key = self.texts.id("@@iterator");
                let method = self.named(items, key)?;
                if method.only().is_some_and(Case::is_nullish) {
                    return self.mismatch("a loop over an object");
                }
                let cursor = self.call(&method, items.clone().into(), Arguments::default())?;
                self.iterate(&cursor, turn)
            }
            _ => self.mismatch(format!("a loop over {}", items.noun())),
        }
    }

    pub fn unroll(&mut self, items: &[Value], turn: &mut Turn<Self>) -> Flow {
        let (outer, position, mut exits) = (self.context, self.position, Vec::new());
        let ended = items.iter().enumerate().try_for_each(|(at, item)| {
            self.context = self.notes.context(outer, position, usize::MAX - 1 - at);
            turn(self, item.clone(), &mut exits)
        });
        self.context = outer;
        exits.extend(ended.ok().map(|()| self.leave()));
        self.join(exits)
    }

    /// The count is asked for before each turn.
    fn count_up(
        &mut self,
        count: impl FnOnce(&mut Self) -> Flow<Reg>,
        turn: impl FnOnce(&mut Self, Number, &mut Vec<Edge>) -> Flow,
    ) -> Flow {
        let (position, zero) = (self.code.var(Ty::Int, false), self.code.int(0));
        self.code.set(position, zero);
        self.repeat(|this, exits| {
            let (index, count) = (this.code.get(position), count(this)?);
            let is_within = this.code.binary(Binary::Below, index, count);
            let [more, done] = this.split(is_within);
            exits.extend(done);
            this.join(more)?;
            let next = this.code.with(Binary::Add, index, 1);
            this.code.set(position, next);
            turn(this, Number::int(index, 0, 1 << 25), exits)
        })
    }

    /// An iterator is used once: what is left of it afterwards is not kept.
    fn exhaust(&mut self, cursor: &Cursor, turn: &mut Turn<Self>) -> Flow {
        let (is_spent, yes) = (self.code.get(cursor.is_spent), self.code.int(1));
        let is_fresh = self.not(is_spent);
        self.require(is_fresh)?;
        self.code.set(cursor.is_spent, yes);
        let count = |this: &mut Self| {
            let count = this.call(&cursor.count, Value::UNDEFINED, Arguments::default())?;
            this.whole(&count)
        };
        self.count_up(count, |this, index, exits| {
            let (index, mut ends) = (Arguments::of([index.into()]), Vec::new());
            if let Some(keeps) = &cursor.keeps {
                let one = this.code.int(1);
                this.count_unpaid(one)?;
                let keeps = this.call(keeps, Value::UNDEFINED, index.clone())?;
                let keeps = this.truthy(&keeps);
                let [kept, skipped] = this.split(keeps);
                ends.extend(skipped);
                if this.join(kept).is_err() {
                    return this.join(ends);
                }
            }
            let turned = this
                .call(&cursor.at, Value::UNDEFINED, index)
                .and_then(|item| turn(this, item, exits));
            ends.extend(turned.ok().map(|()| this.leave()));
            this.join(ends)
        })
    }
}
