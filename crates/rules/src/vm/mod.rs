//! Runs a room's handlers in QuickJS.

mod backstops;
mod link;
mod quickjs;
mod thrown;

use std::sync::Arc;

use tickroom_engine::{Context, Invocation, Outcome, Runner};

pub(crate) use self::quickjs::{Compiled, Vm};
use self::thrown::Thrown;

/// What the runners of one build share.
pub(crate) struct Image {
    pub compiled: Compiled,
    pub shapes: String,
}

/// Makes its VM on first use, and again after a backstop: a VM holds none of a room's state.
pub(crate) struct Interpreter {
    image: Arc<Image>,
    vm: Option<Vm>,
}

impl Interpreter {
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, vm: None }
    }

    fn vm(&mut self) -> Result<&mut Vm, Thrown> {
        match &mut self.vm {
            Some(vm) => Ok(vm),
            empty => {
                let vm = Vm::load(&self.image.compiled)?;
                vm.start(&self.image.shapes)?;
                Ok(empty.insert(vm))
            }
        }
    }
}

impl Runner for Interpreter {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let (units, thrown) = match self.vm() {
            Ok(vm) => vm.run(&invocation, context),
            Err(thrown) => (invocation.units, Some(thrown)),
        };
        let broke = thrown.as_ref().is_some_and(|thrown| thrown.fatal);
        if broke {
            self.vm = None;
        }
        Outcome { units, broke, thrown: thrown.map(|thrown| thrown.to_string()) }
    }
}
