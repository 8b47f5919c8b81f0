//! Finds the branches that a jump has already decided.
//!
//! Code such as `if (items[at] > 0)` merges two ways, with a tag that says which was taken, and at
//! once branches on that tag. Each way can go straight to its own side instead, if it takes a copy
//! of the few operations in between. The end of a loop's turn likewise takes a copy of its test.

use foldhash::HashMap;

use super::fold::of_ints;
use super::{Block, Code, End, Needed, Op, Reg, Ty};

/// The most operations that one jump takes copies of.
const MOST_COPIED: usize = 16;

/// The blocks that a jump passes through, and the one without parameters at which it ends.
pub(in crate::native) struct Thread {
    pub through: Vec<Block>,
    /// `None` to end as the last of them does.
    pub to: Option<Block>,
}

impl Needed {
    pub fn thread(&self, code: &Code, from: Block) -> Option<Thread> {
        self.through_test(code, from).or_else(|| self.through_decided(code, from))
    }

    /// Only a loop's head is made before a block that jumps to it.
    fn through_test(&self, code: &Code, from: Block) -> Option<Thread> {
        let End::Jump(head, _) = code.blocks[from.0 as usize].end else { return None };
        let body = &code.blocks[head.0 as usize];
        let mut ops = body.ops.iter().filter(|reg| self.has(**reg));
        let is_short = ops.clone().count() <= MOST_COPIED
            && !ops.any(|reg| matches!(code.op(*reg), Op::Call(..) | Op::Recurse(..)));
        (head.0 < from.0 && is_short && matches!(body.end, End::Branch(..)))
            .then(|| Thread { through: vec![head], to: None })
    }

    fn through_decided(&self, code: &Code, from: Block) -> Option<Thread> {
        let mut known: HashMap<Reg, i64> = HashMap::default();
        let (mut end, mut through, mut copied, mut best) =
            (&code.blocks[from.0 as usize].end, Vec::new(), 0, None);
        let value = |known: &HashMap<Reg, i64>, reg: Reg| {
            code.known(reg).filter(|_| code.ty(reg) == Ty::Int).or_else(|| known.get(&reg).copied())
        };
        loop {
            let next = match end {
                End::Jump(to, arguments) if !arguments.is_empty() => {
                    let parameters = code.blocks[to.0 as usize].parameters.iter().zip(arguments);
                    let given: Vec<_> = parameters
                        .filter_map(|(parameter, given)| Some((*parameter, value(&known, *given)?)))
                        .collect();
                    known.extend(given);
                    *to
                }
                End::Branch(truth, then, otherwise) if !through.is_empty() => {
                    let Some(truth) = value(&known, *truth) else { return best };
                    let to = if truth != 0 { *then } else { *otherwise };
                    best = Some(Thread { through: through.clone(), to: Some(to) });
                    to
                }
                _ => return best,
            };
            let body = &code.blocks[next.0 as usize];
            for &reg in body.ops.iter().filter(|reg| self.has(**reg)) {
                copied += 1;
                let result = match *code.op(reg) {
                    _ if copied > MOST_COPIED => return best,
                    Op::Call(..) | Op::Recurse(..) => return best,
                    Op::Binary(op, a, b) => {
                        value(&known, a).zip(value(&known, b)).and_then(|(a, b)| of_ints(op, a, b))
                    }
                    Op::Select(truth, a, b) => value(&known, truth)
                        .and_then(|truth| value(&known, if truth != 0 { a } else { b })),
                    _ => None,
                };
                known.extend(result.map(|result| (reg, result)));
            }
            through.push(next);
            end = &body.end;
        }
    }
}
