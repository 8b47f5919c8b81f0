//! From the small typed code to Cranelift's.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{
    self as cl, AbiParam, BlockArg, InstBuilder, JumpTableData, MemFlagsData, Signature, Value,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use foldhash::HashMap;

use super::detours::Detours;
use super::frame::offsets;
use super::ir::{
    Binary, Body, Code, End, Exit, Helper, Needed, Op, Reg, Saved, Thread, Ty, Unary, Width,
};

/// Whether the meter has Cranelift's pinned register. It lives across every call, so with few
/// registers it would be kept on the stack, and each turn of a loop would wait for it.
pub(super) const PINS_METER: bool = cfg!(target_arch = "x86_64");

pub(super) fn machine(ty: Ty) -> cl::Type {
    if ty == Ty::Int { I64 } else { F64 }
}

/// The function takes a frame. It returns the units left, or -1 less the exit at which it gave up.
pub(super) fn emit(code: &Code, target: TargetFrontendConfig, detours: Detours) -> cl::Function {
    let mut function = cl::Function::new();
    function.signature = signature(target, [Ty::Int].into_iter(), Ty::Int);
    let mut context = FunctionBuilderContext::new();
    let mut out = FunctionBuilder::new(&mut function, &mut context);
    let needed = Needed::of(code);
    let start = out.create_block();
    out.append_block_params_for_function_params(start);
    out.switch_to_block(start);
    let mut emitter = Emitter {
        values: vec![None; code.regs.len()],
        blocks: code.blocks.iter().map(|_| out.create_block()).collect(),
        vars: code.vars.iter().map(|var| out.declare_var(machine(var.ty))).collect(),
        stack: out.declare_var(I64),
        saves: HashMap::default(),
        restored: HashMap::default(),
        returns: code.recursions.iter().map(|_| Vec::new()).collect(),
        given_up: out.create_block(),
        frame: out.block_params(start)[0],
        callers_register: PINS_METER.then(|| out.ins().get_pinned_reg(I64)),
        is_cold: false,
        detours,
        code,
        needed: &needed,
        target,
        out,
    };
    emitter.function();
    emitter.out.seal_all_blocks();
    emitter.out.finalize(target);
    function
}

pub(super) fn signature(
    target: TargetFrontendConfig,
    takes: impl Iterator<Item = Ty>,
    returns: Ty,
) -> Signature {
    let mut signature = Signature::new(target.default_call_conv);
    signature.params.extend(takes.map(|ty| AbiParam::new(machine(ty))));
    signature.returns.push(AbiParam::new(machine(returns)));
    signature
}

struct Emitter<'a> {
    code: &'a Code,
    needed: &'a Needed,
    target: TargetFrontendConfig,
    out: FunctionBuilder<'a>,
    frame: Value,
    /// What the pinned register held on entry. Cranelift does not restore it.
    callers_register: Option<Value>,
    values: Vec<Option<Value>>,
    blocks: Vec<cl::Block>,
    vars: Vec<Variable>,
    /// The top of the stack that recursion uses.
    stack: Variable,
    /// By recursive call: what it saves, and its place among its recursion's returns.
    saves: HashMap<Reg, (Vec<Saved>, usize)>,
    /// Registers that a call restores or a thread copies. They are defined twice, so they are variables.
    restored: HashMap<u32, Variable>,
    /// By recursion: where its calls go on.
    returns: Vec<Vec<cl::Block>>,
    /// It takes the function's answer.
    given_up: cl::Block,
    /// Whether the block in hand is seldom reached.
    is_cold: bool,
    detours: Detours,
}

impl<'a> Emitter<'a> {
    fn function(&mut self) {
        let (code, needed) = (self.code, self.needed);
        for (returns, recursion) in self.returns.iter_mut().zip(&code.recursions) {
            returns.push(self.blocks[recursion.after.0 as usize]);
        }
        for (call, saved) in needed.saves(code) {
            let Op::Recurse(recursion, _) = *code.op(call) else { continue };
            for saved in &saved {
                if let Saved::Reg(reg) = *saved {
                    self.redefinable(Reg(reg));
                }
            }
            self.saves.insert(call, (saved, self.returns[recursion].len()));
            self.returns[recursion].push(self.out.create_block());
        }
        let threads: Vec<_> =
            needed.order.iter().map(|block| needed.thread(code, *block)).collect();
        for block in threads.iter().flatten().flat_map(|thread| &thread.through) {
            let body = &code.blocks[block.0 as usize];
            body.parameters
                .iter()
                .chain(&body.ops)
                .filter(|reg| needed.has(**reg))
                .for_each(|reg| self.redefinable(*reg));
        }
        self.out.append_block_param(self.given_up, I64);
        for (var, declared) in code.vars.iter().enumerate().filter(|(_, var)| var.is_shared) {
            let zero = self.constant(declared.ty, 0);
            self.out.def_var(self.vars[var], zero);
        }
        let stack =
            self.out.ins().load(I64, MemFlagsData::trusted(), self.frame, offsets::STACK as i32);
        self.out.def_var(self.stack, stack);
        self.out.ins().jump(self.blocks[0], &[]);

        // Parameters come first, since using a variable may add more of them.
        let parameters = |block: u32| {
            code.blocks[block as usize].parameters.iter().filter(|reg| needed.has(**reg))
        };
        for block in &needed.order {
            for reg in parameters(block.0) {
                self.out.append_block_param(self.blocks[block.0 as usize], machine(code.ty(*reg)));
            }
        }
        let usual = code.usual_blocks();
        for (block, thread) in needed.order.iter().zip(&threads) {
            let (body, made) = (&code.blocks[block.0 as usize], self.blocks[block.0 as usize]);
            self.out.switch_to_block(made);
            self.is_cold = !usual[block.0 as usize];
            if self.is_cold {
                self.out.set_cold_block(made);
            }
            for (at, reg) in parameters(block.0).enumerate() {
                self.define(*reg, self.out.block_params(made)[at]);
            }
            self.operations(body);
            match thread {
                Some(thread) => self.follow(&body.end, thread),
                None => self.end(&body.end),
            }
        }
        self.out.switch_to_block(self.given_up);
        self.out.set_cold_block(self.given_up);
        let answer = self.out.block_params(self.given_up)[0];
        self.return_(answer);
    }

    fn return_(&mut self, answer: Value) {
        if let Some(former) = self.callers_register {
            self.out.ins().set_pinned_reg(former);
        }
        self.out.ins().return_(&[answer]);
    }

    fn redefinable(&mut self, reg: Reg) {
        let ty = machine(self.code.ty(reg));
        self.restored.entry(reg.0).or_insert_with(|| self.out.declare_var(ty));
    }

    fn operations(&mut self, body: &Body) {
        let needed = self.needed;
        for reg in body.ops.iter().filter(|reg| needed.has(**reg)) {
            if let Some(value) = self.operation(*reg) {
                self.define(*reg, value);
            }
        }
    }

    fn follow(&mut self, mut end: &'a End, Thread { through, to }: &Thread) {
        for block in through {
            let (needed, body) = (self.needed, &self.code.blocks[block.0 as usize]);
            if let End::Jump(_, arguments) = end {
                let values: Vec<Value> = needed
                    .arguments(self.code, *block, arguments)
                    .map(|reg| self.value(reg))
                    .collect();
                for (parameter, value) in
                    body.parameters.iter().filter(|reg| needed.has(**reg)).zip(values)
                {
                    self.define(*parameter, value);
                }
            }
            self.operations(body);
            end = &body.end;
        }
        match to {
            Some(to) => _ = self.out.ins().jump(self.blocks[to.0 as usize], &[]),
            None => self.end(end),
        }
    }

    fn define(&mut self, reg: Reg, value: Value) {
        match self.restored.get(&reg.0) {
            Some(variable) => self.out.def_var(*variable, value),
            None => self.values[reg.0 as usize] = Some(value),
        }
    }

    fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        match ty {
            Ty::Int => self.out.ins().iconst(I64, bits as i64),
            Ty::Float => self.out.ins().f64const(f64::from_bits(bits)),
        }
    }

    fn value(&mut self, reg: Reg) -> Value {
        match (self.code.op(reg), self.restored.get(&reg.0)) {
            (Op::Constant(bits), _) => self.constant(self.code.ty(reg), *bits),
            (Op::Frame, _) => self.frame,
            (_, Some(variable)) => self.out.use_var(*variable),
            (_, None) => {
                self.values[reg.0 as usize].expect("a register is defined before it is used")
            }
        }
    }

    fn operation(&mut self, reg: Reg) -> Option<Value> {
        let (code, memory) = (self.code, MemFlagsData::trusted());
        let values: Vec<Value> =
            code.op(reg).operands().map(|operand| self.value(operand)).collect();
        let is_pinned = |var| PINS_METER && code.meter == Some(var);
        match *code.op(reg) {
            Op::Get(var) if is_pinned(var) => return Some(self.out.ins().get_pinned_reg(I64)),
            Op::Set(var, _) if is_pinned(var) => _ = self.out.ins().set_pinned_reg(values[0]),
            Op::Unary(op, _) => return Some(self.unary(op, values[0])),
            Op::Binary(op, a, _) => return Some(self.binary(op, code.ty(a), values[0], values[1])),
            Op::Select(..) => return Some(self.out.ins().select(values[0], values[1], values[2])),
            Op::Load(width, _, offset) => return Some(self.load(width, values[0], offset)),
            Op::Get(var) => return Some(self.out.use_var(self.vars[var.0 as usize])),
            Op::Call(helper, ref arguments) => return Some(self.call(helper, arguments, &values)),
            Op::Store { offset, .. } => {
                _ = self.out.ins().store(memory, values[1], values[0], offset)
            }
            Op::StoreWord { offset, .. } => {
                _ = self.out.ins().istore32(memory, values[1], values[0], offset)
            }
            Op::Set(var, _) => self.out.def_var(self.vars[var.0 as usize], values[0]),
            Op::Require(_, exit) => self.require(values[0], exit),
            Op::Recurse(recursion, exit) => self.recurse(reg, recursion, exit),
            Op::Constant(_) | Op::Parameter | Op::Frame => unreachable!("these are in no block"),
        }
        None
    }

    fn unary(&mut self, op: Unary, a: Value) -> Value {
        let out = &mut self.out;
        match op {
            Unary::Copy => a,
            Unary::Negate => out.ins().fneg(a),
            Unary::Abs => out.ins().fabs(a),
            Unary::Sqrt => out.ins().sqrt(a),
            Unary::Floor => out.ins().floor(a),
            Unary::Ceil => out.ins().ceil(a),
            Unary::Trunc => out.ins().trunc(a),
            Unary::ToFloat => out.ins().fcvt_from_sint(F64, a),
            Unary::ToInt => out.ins().fcvt_to_sint_sat(I64, a),
            Unary::Single => {
                let single = out.ins().fdemote(F32, a);
                out.ins().fpromote(F64, single)
            }
            Unary::SingleBits => {
                let (single, zero) = (out.ins().fdemote(F32, a), out.ins().f32const(0.0));
                let single = out.ins().fadd(single, zero);
                let bits = out.ins().bitcast(I32, MemFlagsData::new(), single);
                out.ins().uextend(I64, bits)
            }
            Unary::Signed(bits) => {
                let low = out.ins().ireduce(cl::Type::int(bits.into()).expect("8, 16 or 32"), a);
                out.ins().sextend(I64, low)
            }
            Unary::LeadingZeros => {
                let low = out.ins().ireduce(I32, a);
                let zeros = out.ins().clz(low);
                out.ins().uextend(I64, zeros)
            }
        }
    }

    fn binary(&mut self, op: Binary, ty: Ty, a: Value, b: Value) -> Value {
        let ins = self.out.ins();
        let truth = match (op, ty) {
            (Binary::Add, Ty::Int) => return ins.iadd(a, b),
            (Binary::Add, Ty::Float) => return ins.fadd(a, b),
            (Binary::Sub, Ty::Int) => return ins.isub(a, b),
            (Binary::Sub, Ty::Float) => return ins.fsub(a, b),
            (Binary::Mul, Ty::Int) => return ins.imul(a, b),
            (Binary::Mul, Ty::Float) => return ins.fmul(a, b),
            (Binary::Min, Ty::Int) => return ins.smin(a, b),
            (Binary::Min, Ty::Float) => return ins.fmin(a, b),
            (Binary::Max, Ty::Int) => return ins.smax(a, b),
            (Binary::Max, Ty::Float) => return ins.fmax(a, b),
            (Binary::Div, Ty::Int) => return ins.sdiv(a, b),
            (Binary::Div, Ty::Float) => return ins.fdiv(a, b),
            (Binary::Rem, _) => return ins.srem(a, b),
            (Binary::And, _) => return ins.band(a, b),
            (Binary::Or, _) => return ins.bor(a, b),
            (Binary::Xor, _) => return ins.bxor(a, b),
            (Binary::Shl, _) => return ins.ishl(a, b),
            (Binary::Shr, _) => return ins.sshr(a, b),
            (Binary::CopySign, _) => return ins.fcopysign(a, b),
            (Binary::Equal, Ty::Int) => ins.icmp(IntCC::Equal, a, b),
            (Binary::Equal, Ty::Float) => ins.fcmp(FloatCC::Equal, a, b),
            (Binary::Unequal, Ty::Int) => ins.icmp(IntCC::NotEqual, a, b),
            (Binary::Unequal, Ty::Float) => ins.fcmp(FloatCC::NotEqual, a, b),
            (Binary::Less, Ty::Int) => ins.icmp(IntCC::SignedLessThan, a, b),
            (Binary::Less, Ty::Float) => ins.fcmp(FloatCC::LessThan, a, b),
            (Binary::AtMost, Ty::Int) => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            (Binary::AtMost, Ty::Float) => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            (Binary::Below, _) => ins.icmp(IntCC::UnsignedLessThan, a, b),
        };
        self.out.ins().uextend(I64, truth)
    }

    fn load(&mut self, width: Width, address: Value, offset: i32) -> Value {
        let (ins, memory) = (self.out.ins(), MemFlagsData::trusted());
        match width {
            Width::Whole(ty) => ins.load(machine(ty), memory, address, offset),
            Width::U16 => ins.uload16(I64, memory, address, offset),
            Width::U32 => ins.uload32(memory, address, offset),
            Width::I32 => ins.sload32(memory, address, offset),
            Width::F32 => {
                let single = ins.load(F32, memory, address, offset);
                self.out.ins().fpromote(F64, single)
            }
        }
    }

    fn call(&mut self, helper: Helper, arguments: &[Reg], values: &[Value]) -> Value {
        let takes = arguments.iter().map(|argument| self.code.ty(*argument));
        if self.is_cold && takes.clone().all(|ty| ty == Ty::Int) {
            return self.detours.call(&mut self.out, helper, values);
        }
        let signature = self.out.import_signature(signature(self.target, takes, helper.returns));
        let address = self.out.ins().iconst(I64, helper.address as i64);
        let call = self.out.ins().call_indirect(signature, address, values);
        self.out.inst_results(call)[0]
    }

    fn require(&mut self, truth: Value, exit: Exit) {
        // The exit's number is made in a block of its own, or it would be made on the usual way too.
        let (next, failed) = (self.out.create_block(), self.out.create_block());
        self.out.ins().brif(truth, next, &[], failed, &[]);
        self.out.seal_block(failed);
        self.out.set_cold_block(failed);
        self.out.switch_to_block(failed);
        self.give_up(exit);
        self.out.seal_block(next);
        if self.is_cold {
            self.out.set_cold_block(next);
        }
        self.out.switch_to_block(next);
    }

    fn give_up(&mut self, exit: Exit) {
        let answer = self.out.ins().iconst(I64, -1 - i64::from(exit));
        self.out.ins().jump(self.given_up, &[answer.into()]);
    }

    /// Pushes values and then the number of the place to return to, and runs a recursion.
    fn enter(&mut self, recursion: usize, values: &[Value], return_to: usize, exit: Exit) {
        let (memory, start) = (MemFlagsData::trusted(), self.out.use_var(self.stack));
        let top = self.out.ins().iadd_imm_s(start, 8 * (values.len() as i64 + 1));
        let end = self.out.ins().load(I64, memory, self.frame, offsets::STACK_END as i32);
        let fits = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, end);
        self.require(fits, exit);
        let number = self.out.ins().iconst(I64, return_to as i64);
        for (at, value) in (0..).zip(values.iter().chain([&number])) {
            self.out.ins().store(memory, *value, start, 8 * at);
        }
        self.out.def_var(self.stack, top);
        self.out.ins().jump(self.blocks[self.code.recursions[recursion].entry.0 as usize], &[]);
    }

    /// Takes this many values off the stack, and returns where they are.
    fn pop(&mut self, count: usize) -> Value {
        let top = self.out.use_var(self.stack);
        let start = self.out.ins().iadd_imm_s(top, -8 * count as i64);
        self.out.def_var(self.stack, start);
        start
    }

    fn recurse(&mut self, call: Reg, recursion: usize, exit: Exit) {
        let (saved, return_to) = &self.saves[&call];
        let variable = |saved: &Saved| match *saved {
            Saved::Reg(reg) => (self.restored[&reg], self.code.ty(Reg(reg))),
            Saved::Var(var) => (self.vars[var as usize], self.code.vars[var as usize].ty),
        };
        let (variables, return_to): (Vec<_>, _) =
            (saved.iter().map(variable).collect(), *return_to);
        let values: Vec<Value> =
            variables.iter().map(|(variable, _)| self.out.use_var(*variable)).collect();
        self.enter(recursion, &values, return_to, exit);

        self.out.switch_to_block(self.returns[recursion][return_to]);
        let start = self.pop(variables.len());
        for (at, (variable, ty)) in (0..).zip(variables) {
            let value = self.load(Width::Whole(ty), start, 8 * at);
            self.out.def_var(variable, value);
        }
    }

    fn end(&mut self, end: &End) {
        match *end {
            End::Jump(to, ref arguments) => {
                let needed = self.needed.arguments(self.code, to, arguments);
                let values: Vec<BlockArg> = needed.map(|reg| self.value(reg).into()).collect();
                self.out.ins().jump(self.blocks[to.0 as usize], &values);
            }
            End::Branch(truth, then, otherwise) => {
                let (truth, [then, otherwise]) =
                    (self.value(truth), [then, otherwise].map(|to| self.blocks[to.0 as usize]));
                self.out.ins().brif(truth, then, &[], otherwise, &[]);
            }
            End::Finish(units) => {
                let units = self.value(units);
                self.return_(units);
            }
            End::Enter(recursion, exit) => self.enter(recursion, &[], 0, exit),
            End::Return(recursion) => {
                let top = self.pop(1);
                let number = self.load(Width::Whole(Ty::Int), top, 0);
                let number = self.out.ins().ireduce(I32, number);
                let places: Vec<_> = self.returns[recursion]
                    .iter()
                    .map(|to| self.out.func.dfg.block_call(*to, &[]))
                    .collect();
                let table = self.out.create_jump_table(JumpTableData::new(
                    places[places.len() - 1],
                    &places[..places.len() - 1],
                ));
                self.out.ins().br_table(number, table);
            }
            End::GiveUp(exit) => self.give_up(exit),
            End::Open => unreachable!("every block that can be reached has been ended"),
        }
    }
}
