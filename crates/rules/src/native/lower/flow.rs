//! Branches, merges and loops, and what a branch tells about the values that were tested.

use std::rc::Rc;

use super::notes::Type;
use super::value::{Case, Entity, Value};
use super::writes::OpenList;
use super::{Dead, Flow, Lowerer};
use crate::native::exits::{Cause, exit};
use crate::native::ir::{Binary, Block, End, Op, Reg};

/// A loop that takes no more than this need not look at the budget.
const FEW_TURNS: i64 = 64;

/// A way through the code that has been put aside, to be taken up or merged later.
pub(super) struct Edge {
    block: Block,
    owed: i64,
    facts: Vec<Fact>,
    open: Option<OpenList>,
}

/// A register that holds a tag or a kind has one of these values.
#[derive(Clone)]
pub(super) struct Fact(Reg, Rc<[i64]>);

/// How a register follows from one that holds a tag or a kind: its value for each, where known.
#[derive(Clone)]
pub(super) struct Test(Reg, Rc<[(i64, Option<i64>)]>);

impl Lowerer<'_, '_> {
    pub fn leave(&mut self) -> Edge {
        Edge {
            block: self.code.current,
            owed: std::mem::take(&mut self.owed),
            facts: std::mem::take(&mut self.facts),
            open: self.open.take(),
        }
    }

    pub fn enter(&mut self, edge: Edge) {
        (self.code.current, self.owed, self.facts) = (edge.block, edge.owed, edge.facts);
        self.open = edge.open;
    }

    pub fn require(&mut self, truth: Reg) -> Flow {
        self.require_for(truth, Cause::Other)
    }

    pub fn require_for(&mut self, truth: Reg, cause: Cause) -> Flow {
        match self.code.known(truth) {
            Some(0) => return self.give_up_for(cause),
            Some(_) => {}
            None if self.code.has_held(truth) => {}
            None => {
                self.code
                    .add(crate::native::ir::Ty::Int, Op::Require(truth, exit(self.exit, cause)));
                self.facts.extend(self.implied(truth, 1));
            }
        }
        Ok(())
    }

    fn implied(&self, truth: Reg, outcome: i64) -> Option<Fact> {
        let Test(selector, results) = self.tests.get(&truth)?;
        let possible =
            results.iter().filter(|(_, result)| result.is_none_or(|result| result == outcome));
        Some(Fact(*selector, possible.map(|(value, _)| *value).collect()))
    }

    /// The ways on if a truth holds, and if it does not.
    pub fn split(&mut self, truth: Reg) -> [Option<Edge>; 2] {
        match self.code.known(truth) {
            Some(0) => return [None, Some(self.leave())],
            Some(_) => return [Some(self.leave()), None],
            None => {}
        }
        let blocks = self.code.branch(truth);
        let Edge { owed, facts, open, .. } = self.leave();
        [(blocks[0], 1), (blocks[1], 0)].map(|(block, outcome)| {
            let facts = facts.iter().cloned().chain(self.implied(truth, outcome)).collect();
            Some(Edge { block, owed, facts, open })
        })
    }

    /// Goes on only where a truth does not hold, and puts the other way aside.
    pub fn divert(&mut self, truth: Reg, aside: &mut Vec<Edge>) -> Flow {
        let [then, otherwise] = self.split(truth);
        aside.extend(then);
        self.join(otherwise)
    }

    pub fn join(&mut self, edges: impl IntoIterator<Item = Edge>) -> Flow {
        self.join_lanes(edges.into_iter().map(|edge| (edge, Vec::new())).collect()).map(drop)
    }

    fn join_lanes(&mut self, mut edges: Vec<(Edge, Vec<Reg>)>) -> Flow<Vec<Reg>> {
        if edges.len() < 2 {
            let (edge, lanes) = edges.pop().ok_or(Dead)?;
            self.enter(edge);
            return Ok(lanes);
        }
        let (block, mut facts, mut lanes) =
            (self.code.block(), edges[0].0.facts.clone(), edges[0].1.clone());
        let differs = |at: &usize| edges.iter().any(|(_, own)| own.get(*at) != edges[0].1.get(*at));
        let varying: Vec<usize> = (0..lanes.len()).filter(differs).collect();
        for &at in &varying {
            lanes[at] = self.code.parameter(block, self.code.ty(lanes[at]));
        }
        // The first way is the usual one. The others settle the difference, even by a refund.
        let owed = edges[0].0.owed;
        let open =
            edges[0].0.open.filter(|it| edges.iter().all(|(edge, _)| edge.open == Some(*it)));
        for (edge, own) in edges {
            let shared = facts.iter().zip(&edge.facts).take_while(|(a, b)| Rc::ptr_eq(&a.1, &b.1));
            facts.truncate(shared.count());
            self.enter(Edge { owed: edge.owed - owed, ..edge });
            self.pay();
            self.code.end(End::Jump(
                block,
                varying.iter().filter_map(|at| own.get(*at).copied()).collect(),
            ));
        }
        self.enter(Edge { block, owed, facts, open });
        Ok(lanes)
    }

    pub fn join_values(&mut self, mut ways: Vec<(Edge, Value)>) -> Flow<Value> {
        if ways.len() < 2 {
            let (edge, value) = ways.pop().ok_or(Dead)?;
            self.enter(edge);
            return Ok(value);
        }
        let (mut ty, mut typed) = (Type::default(), Vec::new());
        for (edge, value) in ways {
            self.enter(edge);
            if let Ok(own) = self.type_of(&value) {
                self.notes.join(&mut ty, &own);
                typed.push((self.leave(), value));
            }
        }
        let flatten = |(edge, value): (Edge, Value)| {
            self.enter(edge);
            let lanes = self.flatten(&value, &ty);
            (self.leave(), lanes)
        };
        let flattened = typed.into_iter().map(flatten).collect();
        let lanes = self.join_lanes(flattened)?;
        self.assemble(&ty, &lanes)
    }

    /// Goes along some edges, and puts aside the value that comes of it.
    pub fn follow(
        &mut self,
        edges: impl IntoIterator<Item = Edge>,
        ways: &mut Vec<(Edge, Value)>,
        then: impl FnOnce(&mut Self) -> Flow<Value>,
    ) {
        if let Ok(value) = self.join(edges).and_then(|()| then(self)) {
            ways.push((self.leave(), value));
        }
    }

    pub fn choose(
        &mut self,
        truth: Reg,
        then: impl FnOnce(&mut Self) -> Flow<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let ([yes, no], mut ways) = (self.split(truth), Vec::new());
        self.follow(yes, &mut ways, then);
        self.follow(no, &mut ways, otherwise);
        self.join_values(ways)
    }

    /// Takes the first arm whose test holds. The last one's is not made.
    pub fn switch<A>(
        &mut self,
        arms: &[A],
        mut test: impl FnMut(&mut Self, &A) -> Reg,
        mut then: impl FnMut(&mut Self, &A) -> Flow<Value>,
    ) -> Flow<Value> {
        let (mut ways, outer) = (Vec::new(), self.has_alternatives);
        for (at, arm) in arms.iter().enumerate() {
            let truth = if at + 1 < arms.len() { test(self, arm) } else { self.code.int(1) };
            let [yes, no] = self.split(truth);
            self.has_alternatives = outer || arms.len() > 1;
            self.follow(yes, &mut ways, |this| then(this, arm));
            if self.join(no).is_err() {
                break;
            }
        }
        self.has_alternatives = outer;
        self.join_values(ways)
    }

    /// Does something for whichever case a value has.
    pub fn dispatch(
        &mut self,
        value: &Value,
        mut then: impl FnMut(&mut Self, &Case) -> Flow<Value>,
    ) -> Flow<Value> {
        match self.narrowed(value.clone())? {
            Value::One(case) => then(self, &case),
            value => {
                let test = |this: &mut Self, case: &Case| {
                    let tag = this.tag_of(case);
                    this.test_cases(&value, |this, other| this.tag_of(other) == tag)
                };
                // A value that is otherwise only missing is surely meant to be of its one sort.
                let sorts = value.cases().iter().filter(|case| !case.is_nullish()).count();
                let outer = self.has_alternatives;
                self.switch(value.cases(), test, |this, case| {
                    this.has_alternatives = outer || sorts > 1 || case.is_nullish();
                    then(this, case)
                })
            }
        }
    }

    /// Runs `body` again and again. It leaves by the edges that it adds.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, &mut Vec<Edge>) -> Flow) -> Flow {
        self.repeat_bounded(|this, exits| body(this, exits).map(|()| None))
    }

    /// The same, where `body` may know the most turns that it can take. The budget need not be
    /// looked at in a loop of a few, as long as it is in any loop around that.
    pub fn repeat_bounded(
        &mut self,
        body: impl FnOnce(&mut Self, &mut Vec<Edge>) -> Flow<Option<i64>>,
    ) -> Flow {
        let (head, mut exits) = (self.code.block(), Vec::new());
        self.pay();
        self.code.end(End::Jump(head, Vec::new()));
        (self.code.current, self.open) = (head, None);
        self.loops += 1;
        let (payments, unchecked, rare_ways) =
            (self.payments, self.unchecked_loops, self.rare_ways);
        let turned = body(self, &mut exits).and_then(|turns| {
            if turns.is_none_or(|turns| turns > FEW_TURNS) || self.unchecked_loops > unchecked {
                return self.bound_turn(payments);
            }
            self.unchecked_loops += 1;
            self.pay();
            Ok(())
        });
        self.gains_from_haste |= self.rare_ways > rare_ways && !self.game.is_audited;
        if turned.is_ok() {
            self.code.end(End::Jump(head, Vec::new()));
        }
        self.join(exits)
    }

    /// Every turn of a game's loop is charged for, but one of the runtime's may not be.
    fn bound_turn(&mut self, payments_before: usize) -> Flow {
        let has_paid = self.payments > payments_before;
        if self.is_trusted() && (self.owed == 0 || has_paid) {
            let one = self.code.int(1);
            self.count_unpaid(one)?;
            if !has_paid {
                return Ok(());
            }
        }
        self.check_units().map(drop)
    }

    pub fn tag_in(&mut self, value: &Value) -> Reg {
        match value {
            Value::Several(tag, _) => *tag,
            Value::One(case) => {
                let tag = self.tag_of(case);
                self.code.int(tag)
            }
        }
    }

    /// The result that goes with whichever of these values a register has. It does not branch.
    pub fn by_selector(&mut self, selector: Reg, results: &[(i64, Reg)]) -> Reg {
        // The commonest result needs no comparisons.
        let commonest = results
            .iter()
            .take(8)
            .max_by_key(|(_, one)| results.iter().filter(|(_, other)| one == other).count());
        let usual = commonest.expect("there is at least one case").1;
        let mut chosen = usual;
        for &(value, result) in results.iter().filter(|(_, result)| *result != usual) {
            let applies = self.code.with(Binary::Equal, selector, value);
            chosen = self.code.select(applies, result, chosen);
        }
        if self.code.known(chosen).is_none() && chosen != usual {
            let known = results.iter().map(|(value, result)| (*value, self.code.known(*result)));
            self.tests.insert(chosen, Test(selector, known.collect()));
        }
        chosen
    }

    /// `each` must be harmless on the registers of a case that does not apply.
    pub fn by_case(&mut self, value: &Value, mut each: impl FnMut(&mut Self, &Case) -> Reg) -> Reg {
        match value {
            Value::One(case) => each(self, case),
            Value::Several(tag, cases) => {
                let results: Vec<_> =
                    cases.iter().map(|case| (self.tag_of(case), each(self, case))).collect();
                self.by_selector(*tag, &results)
            }
        }
    }

    pub fn test_cases(
        &mut self,
        value: &Value,
        mut holds: impl FnMut(&mut Self, &Case) -> bool,
    ) -> Reg {
        self.by_case(value, |this, case| {
            let holds = holds(this, case);
            this.code.int(holds.into())
        })
    }

    /// Compares two integers. What `a` tells about a value, the result tells too.
    pub fn same(&mut self, a: Reg, b: Reg) -> Reg {
        let (a, b) = if self.code.known(a).is_some() { (b, a) } else { (a, b) };
        let (Some(Test(selector, results)), Some(wanted)) =
            (self.tests.get(&a).cloned(), self.code.known(b))
        else {
            return self.code.binary(Binary::Equal, a, b);
        };
        let outcome = |&(value, result): &(i64, Option<i64>)| {
            (value, result.map(|result| (result == wanted).into()))
        };
        let results: Rc<[(i64, Option<i64>)]> = results.iter().map(outcome).collect();
        if results.iter().all(|(_, result)| result.is_some()) {
            let results: Vec<_> = results
                .iter()
                .map(|(value, result)| (*value, self.code.int(result.unwrap_or(0))))
                .collect();
            return self.by_selector(selector, &results);
        }
        let truth = self.code.binary(Binary::Equal, a, b);
        self.tests.insert(truth, Test(selector, results));
        truth
    }

    pub fn not(&mut self, truth: Reg) -> Reg {
        let zero = self.code.int(0);
        self.same(truth, zero)
    }

    fn is_possible(&self, selector: Reg, value: i64) -> bool {
        self.code.known(selector).is_none_or(|known| known == value)
            && self
                .facts
                .iter()
                .all(|Fact(about, values)| *about != selector || values.contains(&value))
    }

    /// A value without the cases and the kinds that it cannot have here.
    pub fn narrowed(&mut self, value: Value) -> Flow<Value> {
        let is_open = |case: &Case| matches!(case, Case::Entity(entity) if entity.kinds.len() > 1);
        if value.only().is_some_and(|case| !is_open(case)) {
            return Ok(value);
        }
        let (tag, mut cases) = (self.tag_in(&value), Vec::new());
        for case in value.cases() {
            let own = self.tag_of(case);
            match case {
                _ if !self.is_possible(tag, own) => {}
                Case::Entity(entity) if is_open(case) => {
                    let kinds = entity
                        .kinds
                        .iter()
                        .copied()
                        .filter(|kind| self.is_possible(entity.kind, (*kind).into()));
                    let kinds: Rc<[u16]> = kinds.collect();
                    cases.extend(
                        (!kinds.is_empty())
                            .then(|| Case::Entity(Entity { kinds, ..entity.clone() })),
                    );
                }
                _ => cases.push(case.clone()),
            }
        }
        match cases.len() {
            0 => self.give_up(),
            1 => Ok(cases.remove(0).into()),
            _ => Ok(Value::Several(tag, cases.into())),
        }
    }
}
