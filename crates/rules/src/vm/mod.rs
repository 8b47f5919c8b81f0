//! Runs a room's handlers in QuickJS.

mod backstops;
mod declared;
mod link;
mod quickjs;
mod thrown;

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use tickroom_engine::{Context, Invocation, Outcome, Runner};

pub(crate) use self::declared::call_declared;
pub(crate) use self::quickjs::{Compiled, Vm};
pub(crate) use self::thrown::FRAME_PREFIX;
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

thread_local! {
    /// This thread's shared interpreters. Each goes with the last room that uses it.
    static SHARED: RefCell<Vec<Weak<RefCell<Interpreter>>>> = const { RefCell::new(Vec::new()) };
}

/// One interpreter for all of a thread's rooms of one build.
///
/// A VM is some hundreds of kilobytes that a tick reads all over. With one for each room, most of
/// an interpreted tick went on cache misses.
pub(crate) struct Shared(Rc<RefCell<Interpreter>>);

impl Shared {
    pub fn new(image: &Arc<Image>) -> Self {
        SHARED.with_borrow_mut(|shared| {
            shared.retain(|interpreter| interpreter.strong_count() > 0);
            let mut living = shared.iter().filter_map(Weak::upgrade);
            let found = living.find(|interpreter| Arc::ptr_eq(&interpreter.borrow().image, image));
            Self(found.unwrap_or_else(|| {
                let made = Rc::new(RefCell::new(Interpreter::new(Arc::clone(image))));
                shared.push(Rc::downgrade(&made));
                made
            }))
        })
    }
}

impl Runner for Shared {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        self.0.borrow_mut().run(invocation, context)
    }
}
