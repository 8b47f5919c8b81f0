//! Which values are needed at all, and which a recursive call must keep.

use std::collections::BTreeSet;

use super::{Block, Code, End, Op, Reg, Var};

/// What has an effect, or leads to one.
pub(in crate::native) struct Needed {
    regs: Vec<bool>,
    /// The blocks that can be reached, each after those that all ways to it pass through.
    pub order: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::native) enum Saved {
    Reg(u32),
    Var(u32),
}

impl Code {
    fn successors(&self, block: Block) -> [Option<Block>; 2] {
        match self.blocks[block.0 as usize].end {
            End::Jump(to, _) => [Some(to), None],
            End::Branch(_, then, otherwise) => [Some(otherwise), Some(then)],
            End::Enter(recursion, _) => [Some(self.recursions[recursion].entry), None],
            // A return into an outer call of the same function needs what that function reads.
            End::Return(at) => [Some(self.recursions[at].after), Some(self.recursions[at].entry)],
            End::Open | End::GiveUp(_) | End::Finish(_) => [None, None],
        }
    }

    /// By block: whether it can be reached without passing through one that is cold.
    pub fn usual_blocks(&self) -> Vec<bool> {
        let (mut usual, mut pending) = (vec![false; self.blocks.len()], vec![Block(0)]);
        while let Some(block) = pending.pop() {
            let body = &self.blocks[block.0 as usize];
            if !body.is_cold
                && !matches!(body.end, End::GiveUp(_))
                && !std::mem::replace(&mut usual[block.0 as usize], true)
            {
                pending.extend(self.successors(block).into_iter().flatten());
            }
        }
        usual
    }

    fn reverse_postorder(&self) -> Vec<Block> {
        let (mut seen, mut order, mut path) =
            (vec![false; self.blocks.len()], Vec::new(), vec![Block(0)]);
        seen[0] = true;
        while let Some(&block) = path.last() {
            match self.successors(block).into_iter().flatten().find(|next| !seen[next.0 as usize]) {
                Some(next) => {
                    seen[next.0 as usize] = true;
                    path.push(next);
                }
                None => order.extend(path.pop()),
            }
        }
        order.reverse();
        order
    }
}

impl Needed {
    pub fn of(code: &Code) -> Needed {
        let order = code.reverse_postorder();
        let (mut sources, mut sets) =
            (vec![Vec::new(); code.regs.len()], vec![Vec::new(); code.vars.len()]);
        let mut pending = Vec::new();
        for body in order.iter().map(|block| &code.blocks[block.0 as usize]) {
            for &reg in &body.ops {
                match code.op(reg) {
                    Op::Set(var, _) => sets[var.0 as usize].push(reg),
                    Op::Store { .. } | Op::StoreWord { .. } | Op::Require(..) | Op::Recurse(..) => {
                        pending.push(reg)
                    }
                    Op::Call(helper, _) if !helper.is_pure => pending.push(reg),
                    _ => {}
                }
            }
            match &body.end {
                End::Branch(reg, ..) | End::Finish(reg) => pending.push(*reg),
                End::Jump(to, arguments) => {
                    for (parameter, argument) in
                        code.blocks[to.0 as usize].parameters.iter().zip(arguments)
                    {
                        sources[parameter.0 as usize].push(*argument);
                    }
                }
                _ => {}
            }
        }
        let mut regs = vec![false; code.regs.len()];
        while let Some(reg) = pending.pop() {
            if !std::mem::replace(&mut regs[reg.0 as usize], true) {
                pending.extend(code.op(reg).operands());
                pending.append(&mut sources[reg.0 as usize]);
                if let Op::Get(var) = code.op(reg) {
                    pending.append(&mut sets[var.0 as usize]);
                }
            }
        }
        Needed { regs, order }
    }

    pub fn has(&self, reg: Reg) -> bool {
        self.regs[reg.0 as usize]
    }

    /// The arguments of a jump whose parameters are needed.
    pub fn arguments(
        &self,
        code: &Code,
        to: Block,
        arguments: &[Reg],
    ) -> impl Iterator<Item = Reg> {
        let pairs = code.blocks[to.0 as usize].parameters.iter().zip(arguments);
        pairs.filter(|(parameter, _)| self.has(**parameter)).map(|(_, argument)| *argument)
    }

    /// For each [`Op::Recurse`], what the call would overwrite that is read after it.
    pub fn saves(&self, code: &Code) -> Vec<(Reg, Vec<Saved>)> {
        let mut at_start = vec![BTreeSet::new(); code.blocks.len()];
        let (mut saves, mut grew) = (Vec::new(), !code.recursions.is_empty());
        while std::mem::take(&mut grew) {
            saves.clear();
            for &block in self.order.iter().rev() {
                let live = self.live_before(code, block, &at_start, &mut saves);
                grew |= live != at_start[block.0 as usize];
                at_start[block.0 as usize] = live;
            }
        }
        saves
    }

    fn live_before(
        &self,
        code: &Code,
        block: Block,
        at_start: &[BTreeSet<Saved>],
        saves: &mut Vec<(Reg, Vec<Saved>)>,
    ) -> BTreeSet<Saved> {
        let body = &code.blocks[block.0 as usize];
        let varying = |reg: Reg| {
            (!matches!(code.op(reg), Op::Constant(_) | Op::Frame)).then_some(Saved::Reg(reg.0))
        };
        let following = code.successors(block).into_iter().flatten();
        let mut live: BTreeSet<Saved> =
            following.flat_map(|next| &at_start[next.0 as usize]).copied().collect();
        match &body.end {
            End::Branch(reg, ..) | End::Finish(reg) => live.extend(varying(*reg)),
            End::Jump(to, arguments) => {
                live.extend(self.arguments(code, *to, arguments).filter_map(varying))
            }
            _ => {}
        }
        for &reg in body.ops.iter().rev().filter(|reg| self.has(**reg)) {
            live.remove(&Saved::Reg(reg.0));
            match *code.op(reg) {
                Op::Set(Var(var), _) => drop(live.remove(&Saved::Var(var))),
                Op::Get(Var(var)) => drop(live.insert(Saved::Var(var))),
                Op::Recurse(at, _) => {
                    let recursion = &code.recursions[at];
                    let is_own = |saved: &Saved| match *saved {
                        Saved::Reg(reg) => reg >= recursion.first_reg.0,
                        Saved::Var(var) => {
                            var >= recursion.first_var.0 && !code.vars[var as usize].is_shared
                        }
                    };
                    saves.push((reg, live.iter().copied().filter(is_own).collect()));
                    live.extend(&at_start[recursion.entry.0 as usize]);
                }
                _ => {}
            }
            live.extend(code.op(reg).operands().filter_map(varying));
        }
        live.retain(|saved| {
            !body.parameters.iter().any(|parameter| *saved == Saved::Reg(parameter.0))
        });
        live
    }
}
