//! Functions that call themselves. The outermost call is inlined like any other, and the calls
//! within it jump back to its start.

use super::calls::{Arguments, DEEPEST};
use super::notes::Type;
use super::scopes::Cell;
use super::value::{Case, Closure, Value};
use super::{Flow, Lowerer, Shared};
use crate::bundle::Authorship;
use crate::native::exits::{Cause, exit};
use crate::native::ir::{self, Binary, End, Op, Reg, Ty, Var};

/// The runtime allows 500 nested calls. Any run that might be near that is left to it.
const MOST_DEPTH: i64 = 500 - DEEPEST as i64 - 4;

#[derive(Clone)]
pub(super) struct Recursion {
    index: usize,
    /// `this`, then the parameters. One that is a closure is the same in every call, and has no cell.
    inputs: Vec<Option<Cell>>,
    result: Cell,
}

fn closure_in(value: &Value) -> Option<Closure> {
    if let Some(Case::Closure(closure)) = value.only() { Some(*closure) } else { None }
}

impl Lowerer<'_, '_> {
    /// The activation that this call would repeat. The runtime recurses only over what is known, and
    /// a call with other closures is other code, so those are inlined again.
    pub fn recursing(&self, callee: Closure, arguments: &Arguments) -> Option<usize> {
        self.activations.iter().rposition(|outer| {
            let count = arguments.known.len().max(outer.arguments.known.len());
            outer.callee == callee
                && outer.authorship != Authorship::Runtime
                && (0..count).all(|at| {
                    closure_in(&arguments.get(at)) == closure_in(&outer.arguments.get(at))
                })
        })
    }

    fn inputs(&mut self, callee: Closure, this: Value, arguments: &Arguments) -> Flow<Vec<Value>> {
        let parameters = self.parameters(callee)?;
        if parameters.rest.is_some() || arguments.more.is_some() {
            return self.unsupported("recursion with a rest parameter or a spread");
        }
        Ok([this]
            .into_iter()
            .chain((0..parameters.items.len()).map(|at| arguments.get(at)))
            .collect())
    }

    fn pass(&mut self, cells: &[Option<Cell>], inputs: &[Value]) -> Flow {
        for (cell, input) in cells.iter().zip(inputs) {
            cell.iter().try_for_each(|cell| self.write_cell(cell, input))?;
        }
        self.check_units().map(drop)
    }

    pub fn begin_recursion(&mut self, this: Value, arguments: Arguments) -> Flow<Value> {
        let callee = self.activation().callee;
        let mut inputs = self.inputs(callee, this, &arguments)?;
        let result = self.cell(-1, &Type::default());
        let cell = |(which, input): (i64, &Value)| {
            closure_in(input).is_none().then(|| self.cell(-which, &Type::default()))
        };
        let cells: Vec<_> = (2..).zip(&inputs).map(cell).collect();
        self.pass(&cells, &inputs)?;

        let (index, entry, after) =
            (self.code.recursions.len(), self.code.block(), self.code.block());
        let (first_reg, first_var) =
            (Reg(self.code.regs.len() as u32), Var(self.code.vars.len() as u32));
        self.code.recursions.push(ir::Recursion { entry, after, first_reg, first_var });
        self.code.end(End::Enter(index, exit(self.exit, Cause::Memory)));
        (self.code.current, self.open) = (entry, None);
        let facts = self.facts.clone();
        for (cell, input) in cells.iter().zip(&mut inputs) {
            if let Some(cell) = cell {
                *input = self.read_cell(cell)?;
            }
        }
        self.activation().recursion =
            Some(Recursion { index, inputs: cells, result: result.clone() });
        let value = self.run_function(inputs.remove(0), Arguments::of(inputs))?;
        self.write_cell(&result, &value)?;
        self.pay();
        self.code.end(End::Return(index));
        (self.code.current, self.facts, self.open) = (after, facts, None);
        self.read_cell(&result)
    }

    pub fn recurse(&mut self, outer: usize, this: Value, arguments: Arguments) -> Flow<Value> {
        let (callee, context) = (self.activations[outer].callee, self.activations[outer].context);
        let Some(Recursion { index, inputs: cells, result }) =
            self.activations[outer].recursion.clone()
        else {
            self.notes.have_grown |= self.notes.recursive.insert(context);
            return self.give_up();
        };
        let inputs = self.inputs(callee, this, &arguments)?;
        self.pass(&cells, &inputs)?;
        // Each inlined call in between counts, which is at least as many as the runtime would count.
        let (levels, before) =
            ((self.activations.len() - outer) as i64, self.get_shared(Shared::Depth));
        let depth = self.code.with(Binary::Add, before, levels);
        let is_shallow = self.code.with(Binary::AtMost, depth, MOST_DEPTH);
        self.require(is_shallow)?;
        self.set_shared(Shared::Depth, depth);
        self.code.add(Ty::Int, Op::Recurse(index, exit(self.exit, Cause::Memory)));
        let depth = self.get_shared(Shared::Depth);
        let depth = self.code.with(Binary::Sub, depth, levels);
        self.set_shared(Shared::Depth, depth);
        self.read_cell(&result)
    }
}
