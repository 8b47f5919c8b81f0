//! Executable memory, which is freed with the build that it was made for.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::detours::Detours;
use super::emit::{PINS_METER, emit};
use super::frame::Frame;
use super::ir::{Code, Ty};

pub(super) type Entry = unsafe extern "C" fn(*mut Frame) -> i64;

pub(super) struct Machine(ManuallyDrop<JITModule>, Detours);

// SAFETY: nothing reaches the module through a shared reference, and its memory is not tied to a
// thread.
unsafe impl Send for Machine {}
// SAFETY: as above.
unsafe impl Sync for Machine {}

impl Machine {
    pub fn new() -> Result<Machine, String> {
        if usize::BITS != 64 {
            return Err("this processor is not a 64-bit one".into());
        }
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verifies),
            ("enable_pinned_reg", if PINS_METER { "true" } else { "false" }),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags));
        let builder =
            JITBuilder::with_isa(isa.map_err(|error| error.to_string())?, default_libcall_names());
        let mut machine = Machine(ManuallyDrop::new(JITModule::new(builder)), Detours([0; 2]));
        let target = machine.0.target_config();
        let [int, float] =
            [Ty::Int, Ty::Float].map(|returns| machine.define(Detours::function(returns, target)));
        machine.seal()?;
        machine.1 = Detours([int?, float?].map(|id| machine.0.get_finalized_function(id) as usize));
        Ok(machine)
    }

    pub fn add(&mut self, code: &Code) -> Result<FuncId, String> {
        self.define(emit(code, self.0.target_config(), self.1))
    }

    fn define(&mut self, function: Function) -> Result<FuncId, String> {
        let id = self
            .0
            .declare_anonymous_function(&function.signature)
            .map_err(|error| error.to_string())?;
        let mut context = Context::for_function(function);
        self.0.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
        Ok(id)
    }

    /// Makes what has been added executable.
    pub fn seal(&mut self) -> Result<(), String> {
        self.0.finalize_definitions().map_err(|error| error.to_string())
    }

    /// It may be called for as long as this machine lasts.
    pub fn entry(&mut self, id: FuncId) -> Entry {
        // SAFETY: `emit` gave the function this signature, in the platform's own convention.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.0.get_finalized_function(id)) }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: the entries are kept beside the machine, and a run borrows both.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}
