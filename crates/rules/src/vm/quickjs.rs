//! One QuickJS VM with a script loaded in it.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::sync::Arc;

use rquickjs::context::intrinsic::{Eval, Json, MapSet, Proxy, TypedArrays};
use rquickjs::{Ctx, Function, Object, Persistent, Value, qjs};
use tickroom_engine::{Context, Invocation};

use super::backstops::{Deadline, new_runtime};
use super::link::{Link, number};
use super::thrown::Thrown;
use crate::bundle::Script;

pub(super) const SCRIPT_NAME: &CStr = c"<rules>";

/// Enough to see past the runtime's own frames.
const STACK_TRACE_FRAMES: u32 = 32;

/// No `Date`, `Promise`, `RegExp` or `eval`, even for code that gets round the checker.
type Intrinsics = (Json, MapSet, Proxy, TypedArrays);

/// A script compiled once, for every room of a build.
pub(crate) struct Compiled {
    pub script: Arc<Script>,
    bytecode: Vec<u8>,
}

impl Compiled {
    pub fn new(script: Script) -> Result<Self, Thrown> {
        let context = new_runtime().and_then(|(rt, _)| rquickjs::Context::custom::<Eval>(&rt));
        let bytecode = context.map_err(no_vm)?.with(|ctx| {
            compile(&ctx, &script.text).map_err(|error| caught(&ctx, error, &script))
        })?;
        Ok(Self { script: Arc::new(script), bytecode })
    }
}

fn compile(ctx: &Ctx, text: &str) -> rquickjs::Result<Vec<u8>> {
    let raw = ctx.as_raw().as_ptr();
    let source = format!("{text}\0");
    let flags = (qjs::JS_EVAL_FLAG_STRICT | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as i32;
    // Each function would otherwise keep a copy of its text, in every room.
    let format = (qjs::JS_WRITE_OBJ_BYTECODE | qjs::JS_WRITE_OBJ_STRIP_SOURCE) as i32;
    // SAFETY: the source ends in the NUL that QuickJS requires, and the `length` bytes that it
    // writes are copied before they are freed.
    unsafe {
        let function =
            qjs::JS_Eval(raw, source.as_ptr().cast(), text.len() as _, SCRIPT_NAME.as_ptr(), flags);
        let function = own(ctx, function)?;
        let mut length = 0;
        let bytes = qjs::JS_WriteObject(raw, &raw mut length, function.as_raw(), format);
        if bytes.is_null() {
            return Err(rquickjs::Error::Exception);
        }
        let bytecode = std::slice::from_raw_parts(bytes, length as usize).to_vec();
        qjs::js_free(raw, bytes.cast());
        Ok(bytecode)
    }
}

/// Takes over the result of a QuickJS function.
///
/// # Safety
/// `value` must belong to `ctx`, with a reference that the caller owns.
unsafe fn own<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> rquickjs::Result<Value<'js>> {
    // SAFETY: the caller's promise.
    let value = unsafe { Value::from_raw(ctx.clone(), value) };
    if value.is_exception() { Err(rquickjs::Error::Exception) } else { Ok(value) }
}

fn no_vm(error: rquickjs::Error) -> Thrown {
    Thrown::fatal(format!("the interpreter failed: {error}"))
}

fn caught(ctx: &Ctx, error: rquickjs::Error, script: &Script) -> Thrown {
    if error.is_exception() { Thrown::new(&ctx.catch(), script) } else { no_vm(error) }
}

pub(crate) struct Vm {
    /// `program.run`, which `roots` keeps alive.
    run: qjs::JSValue,
    link: Link,
    deadline: Deadline,
    script: Arc<Script>,
    // Fields drop in order, and values must go before their context.
    roots: Roots,
    context: rquickjs::Context,
}

struct Roots {
    /// What `boot` returned.
    program: Persistent<Object<'static>>,
    _run: Persistent<Function<'static>>,
    _link: Persistent<Object<'static>>,
}

impl Vm {
    /// Runs the script's modules.
    pub fn load(compiled: &Compiled) -> Result<Self, Thrown> {
        let (runtime, deadline) = new_runtime().map_err(no_vm)?;
        let context = rquickjs::Context::custom::<Intrinsics>(&runtime).map_err(no_vm)?;

        let script = Arc::clone(&compiled.script);
        let (run, link, roots) = context
            .with(|ctx| boot(&ctx, compiled).map_err(|error| caught(&ctx, error, &script)))?;
        Ok(Self { run, link, deadline, script, roots, context })
    }

    /// The game's declarations and handlers, as JSON.
    pub fn describe(&self) -> Result<String, Thrown> {
        self.with_program(|_, program| program.get::<_, Function>("describe")?.call(()))
    }

    pub fn start(&self, shapes: &str) -> Result<(), Thrown> {
        self.with_program(|ctx, program| {
            program.get::<_, Function>("start")?.call::<_, ()>((ctx.json_parse(shapes)?,))
        })?;
        self.harden()
    }

    pub fn harden(&self) -> Result<(), Thrown> {
        self.with_program(|_, program| program.get::<_, Function>("harden")?.call(()))
    }

    /// Calls a function in the declarations, within these work units. `request` is the JSON of
    /// its key path and its arguments, and the result is JSON too.
    pub fn call_declared(&self, request: &str, units: u32) -> Result<String, Thrown> {
        self.deadline.reset(units);
        let result = self.with_program(|_, program| {
            program.get::<_, Function>("callDeclared")?.call((request, units))
        });
        // There is no room whose log would take them.
        self.link.mailbox.borrow_mut().log.clear();
        match result {
            Err(thrown) if self.deadline.was_missed() => Err(thrown.into_overdue()),
            result => result,
        }
    }

    fn with_program<T>(
        &self,
        call: impl for<'js> FnOnce(&Ctx<'js>, Object<'js>) -> rquickjs::Result<T>,
    ) -> Result<T, Thrown> {
        self.context.with(|ctx| {
            let program = self.roots.program.clone().restore(&ctx);
            let result = program.and_then(|program| call(&ctx, program));
            result.map_err(|error| caught(&ctx, error, &self.script))
        })
    }

    /// Runs one handler. Returns the units that it used, and what it threw.
    pub fn run(&mut self, invocation: &Invocation, context: &mut Context) -> (u32, Option<Thrown>) {
        let Invocation { handler, subject, tick, units } = *invocation;
        let mut arguments = [handler, subject, tick, units].map(|n| qjs::JS_NewFloat64(n.into()));
        let (ctx, run) = (self.context.as_raw().as_ptr(), self.run);
        self.deadline.reset(units);
        // SAFETY: `run` is a live function of `ctx`, which only this thread can use. The arguments
        // and the result are numbers, which need no freeing.
        let result = self.link.serve(context, || unsafe {
            qjs::JS_UpdateStackTop(qjs::JS_GetRuntime(ctx));
            qjs::JS_Call(ctx, run, qjs::JS_UNDEFINED, 4, arguments.as_mut_ptr())
        });

        let result = number(result);
        // `run` catches everything that can be caught, so only a backstop makes it throw.
        let escaped = result.is_nan().then(|| {
            let mut thrown = self.context.with(|ctx| Thrown::new(&ctx.catch(), &self.script));
            thrown.fatal = true;
            thrown
        });
        let mut mailbox = self.link.mailbox.borrow_mut();
        mailbox.log.drain(..).for_each(|line| context.log(line));
        match escaped.or(mailbox.thrown.take()) {
            Some(thrown) if self.deadline.was_missed() => (units, Some(thrown.into_overdue())),
            Some(thrown) if thrown.fatal => (units, Some(thrown)),
            thrown if result < 0.0 => ((-1.0 - result) as u32, thrown),
            _ => (result as u32, None),
        }
    }
}

fn boot(ctx: &Ctx, compiled: &Compiled) -> rquickjs::Result<(qjs::JSValue, Link, Roots)> {
    ctx.globals().get::<_, Object>("Error")?.set("stackTraceLimit", STACK_TRACE_FRAMES)?;
    let raw = ctx.as_raw().as_ptr();
    let (bytes, length) = (compiled.bytecode.as_ptr(), compiled.bytecode.len());
    // SAFETY: this process wrote the bytecode. `JS_EvalFunction` consumes the extra reference.
    let function = unsafe {
        let format = qjs::JS_READ_OBJ_BYTECODE as i32;
        let script = own(ctx, qjs::JS_ReadObject(raw, bytes, length as _, format))?;
        own(ctx, qjs::JS_EvalFunction(raw, qjs::JS_DupValue(raw, script.as_raw())))?
    };
    let (link, link_object) = Link::new(ctx, &compiled.script)?;
    let program: Object = function.get::<Function>()?.call((link_object.clone(),))?;
    let run: Function = program.get("run")?;
    let raw_run = run.as_raw();
    let roots = Roots {
        program: Persistent::save(ctx, program),
        _run: Persistent::save(ctx, run),
        _link: Persistent::save(ctx, link_object),
    };
    Ok((raw_run, link, roots))
}
