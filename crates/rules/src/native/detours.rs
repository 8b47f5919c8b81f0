//! Calls that are seldom made go through a function that keeps every register. Otherwise a loop with
//! such a call in it would keep its variables in memory on every turn.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Function, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, Value,
};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::emit::{machine, signature};
use super::ir::{Helper, Ty};

/// A helper is always passed this many integers, and ignores those that it does not take.
const ARGUMENTS: usize = 6;

/// Their addresses: for helpers that return an integer, and a float.
#[derive(Clone, Copy)]
pub(super) struct Detours(pub [usize; 2]);

/// It takes the address of some words: the helper's address, where its answer goes, and its arguments.
fn own_signature() -> Signature {
    Signature { params: vec![AbiParam::new(I64)], ..Signature::new(CallConv::PreserveAll) }
}

impl Detours {
    pub fn function(returns: Ty, target: TargetFrontendConfig) -> Function {
        let (mut function, mut context) = (Function::new(), FunctionBuilderContext::new());
        function.signature = own_signature();
        let mut out = FunctionBuilder::new(&mut function, &mut context);
        let start = out.create_block();
        out.append_block_params_for_function_params(start);
        out.switch_to_block(start);
        let (words, memory) = (out.block_params(start)[0], MemFlagsData::trusted());
        let given: Vec<Value> =
            (0..=ARGUMENTS).map(|at| out.ins().load(I64, memory, words, 8 * at as i32)).collect();
        let helper =
            out.import_signature(signature(target, [Ty::Int; ARGUMENTS].into_iter(), returns));
        let call = out.ins().call_indirect(helper, given[0], &given[1..]);
        let answer = out.inst_results(call)[0];
        out.ins().store(memory, answer, words, 0);
        out.ins().return_(&[]);
        out.seal_all_blocks();
        out.finalize(target);
        function
    }

    pub fn call(self, out: &mut FunctionBuilder, helper: Helper, arguments: &[Value]) -> Value {
        assert!(arguments.len() <= ARGUMENTS);
        // This is the function's only use for a slot.
        let slot = out.func.sized_stack_slots.keys().next().unwrap_or_else(|| {
            let size = 8 * (1 + ARGUMENTS as u32);
            out.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3))
        });
        let (words, memory) = (out.ins().stack_addr(I64, slot, 0), MemFlagsData::trusted());
        let address = out.ins().iconst(I64, helper.address as i64);
        for (at, value) in (0..).zip([address].iter().chain(arguments)) {
            out.ins().store(memory, *value, words, 8 * at);
        }
        let detour = out.ins().iconst(I64, self.0[usize::from(helper.returns == Ty::Float)] as i64);
        let signature = out.import_signature(own_signature());
        out.ins().call_indirect(signature, detour, &[words]);
        out.ins().load(machine(helper.returns), memory, words, 0)
    }
}
