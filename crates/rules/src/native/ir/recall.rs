//! Finds what the only way to the current block has just worked out.
//!
//! Reading `items[at]` tests the index, and then the engine's own read tests it again. Cranelift
//! does not see that the two are the same inside a loop.

use super::{Block, Code, End, Op, Reg};

/// How many operations and blocks are looked through.
const REACH: usize = 24;

/// What has certainly run, or been found true, on the way.
enum Passed {
    Op(Reg),
    Truth(Reg),
}

impl Code {
    /// Ends the current block with a branch, and returns the block for each outcome, true first.
    pub fn branch(&mut self, truth: Reg) -> [Block; 2] {
        let blocks = [self.block(), self.block()];
        self.end(End::Branch(truth, blocks[0], blocks[1]));
        for block in blocks {
            self.body(block).branched_from = Some(self.current);
        }
        blocks
    }

    /// The latest first.
    fn passed(&self) -> impl Iterator<Item = Passed> {
        let body = |block: Block| &self.blocks[block.0 as usize];
        let way =
            std::iter::successors(Some(self.current), move |block| body(*block).branched_from);
        way.take(REACH)
            .flat_map(move |block| {
                let truth = body(block).branched_from.and_then(|from| match body(from).end {
                    End::Branch(truth, then, _) if then == block => Some(Passed::Truth(truth)),
                    _ => None,
                });
                body(block).ops.iter().rev().map(|reg| Passed::Op(*reg)).chain(truth)
            })
            .take(REACH)
    }

    /// An operation that matches, if nothing since it can have written to memory.
    pub(super) fn recall(&self, matches: impl Fn(&Op) -> bool) -> Option<Reg> {
        let writes = |reg: &Reg| {
            matches!(
                self.op(*reg),
                Op::Store { .. } | Op::StoreWord { .. } | Op::Call(..) | Op::Recurse(..)
            )
        };
        let ops = self.passed().filter_map(|passed| match passed {
            Passed::Op(reg) => Some(reg),
            Passed::Truth(_) => None,
        });
        ops.take_while(|reg| !writes(reg)).find(|reg| matches(self.op(*reg)))
    }

    pub fn has_held(&self, truth: Reg) -> bool {
        self.passed().any(|passed| match passed {
            Passed::Op(reg) => matches!(self.op(reg), Op::Require(held, _) if *held == truth),
            Passed::Truth(held) => held == truth,
        })
    }
}
