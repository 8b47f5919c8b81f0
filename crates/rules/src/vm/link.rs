//! `$link`: the script's only way out of the VM.
//!
//! `call` runs for every field read and query, so it is a bare C function that finds the running
//! handler through a thread-local, and neither allocates nor counts references.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::Arc;

use rquickjs::{Ctx, Function, Object, TypedArray, Value, qjs};
use tickroom_engine::{Args, Context, IO_LEN, Io, call_outside_handler};

use super::thrown::Thrown;
use crate::bundle::Script;

/// Text leaves the VM's memory limit behind, so it has bounds of its own.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_LOG_LINES: usize = 256;

/// What the script has passed to `report` and `log` since it was last asked.
#[derive(Default)]
pub(super) struct Mailbox {
    pub thrown: Option<Thrown>,
    pub log: Vec<String>,
}

pub(super) struct Link {
    pub mailbox: Rc<RefCell<Mailbox>>,
    /// The contents of `$link.io`.
    io: NonNull<Io>,
    /// The names `x`, `y` and `z`.
    axes: [qjs::JSAtom; 3],
}

/// The handler that is running on this thread.
struct Active<'r, 'c> {
    context: &'r mut Context<'c>,
    io: NonNull<Io>,
    axes: [qjs::JSAtom; 3],
    /// A panic cannot unwind through C, so it waits here until the VM has returned.
    panic: Option<Box<dyn Any + Send>>,
}

thread_local! {
    static ACTIVE: Cell<*mut Active<'static, 'static>> = const { Cell::new(ptr::null_mut()) };
}

impl Link {
    /// Returns the link and the object for the script. The caller keeps that object alive for as
    /// long as it uses the link.
    pub fn new<'js>(ctx: &Ctx<'js>, script: &Arc<Script>) -> rquickjs::Result<(Self, Object<'js>)> {
        let mailbox = Rc::new(RefCell::new(Mailbox::default()));
        let object = Object::new(ctx.clone())?;

        let array = TypedArray::<f64>::new_copy(ctx.clone(), [0.0; IO_LEN])?;
        let io = array.as_raw().ok_or(rquickjs::Error::Allocation)?.cast();
        object.set("io", array)?;

        object.set("call", bare_function(ctx, c"call", call))?;
        object.set("callForVector", bare_function(ctx, c"callForVector", call_for_vector))?;

        let (reports, script) = (Rc::clone(&mailbox), Arc::clone(script));
        let report = move |value: Value<'js>| {
            let thrown = Thrown::new(&value, &script);
            reports.borrow_mut().thrown = Some(thrown);
        };
        object.set("report", Function::new(ctx.clone(), report)?)?;

        let lines = Rc::clone(&mailbox);
        let log = move |text: Value<'js>| {
            let text = text_of(&text);
            let log = &mut lines.borrow_mut().log;
            log.extend((log.len() < MAX_LOG_LINES).then_some(text));
        };
        object.set("log", Function::new(ctx.clone(), log)?)?;

        let axes = [c"x", c"y", c"z"].map(|name| {
            // SAFETY: the name ends in NUL. The atom is freed with the runtime.
            unsafe { qjs::JS_NewAtom(ctx.as_raw().as_ptr(), name.as_ptr()) }
        });
        Ok((Self { mailbox, io, axes }, object))
    }

    /// Directs `$link.call` to `context` while `run` runs the script. `run` must not unwind.
    pub fn serve<T>(&mut self, context: &mut Context<'_>, run: impl FnOnce() -> T) -> T {
        // SAFETY: the array is alive, and never detached, since only the runtime can reach it. No
        // script is running.
        context.begin(unsafe { self.io.as_mut() });
        let mut active = Active { context, io: self.io, axes: self.axes, panic: None };
        let outer = ACTIVE.replace((&raw mut active).cast());
        let result = run();
        ACTIVE.set(outer);
        if let Some(payload) = active.panic {
            panic::resume_unwind(payload);
        }
        result
    }
}

type BareFunction = unsafe extern "C" fn(
    *mut qjs::JSContext,
    qjs::JSValue,
    c_int,
    *mut qjs::JSValue,
) -> qjs::JSValue;

fn bare_function<'js>(ctx: &Ctx<'js>, name: &CStr, function: BareFunction) -> Value<'js> {
    let (raw, generic) = (ctx.as_raw().as_ptr(), qjs::JSCFunctionEnum_JS_CFUNC_generic);
    // SAFETY: the type is that of a generic C function, and we own the new value.
    unsafe {
        Value::from_raw(
            ctx.clone(),
            qjs::JS_NewCFunction2(raw, Some(function), name.as_ptr(), 0, generic, 0),
        )
    }
}

/// Makes the object read-only from the start, where `Object.freeze` would copy its shape.
unsafe extern "C" fn call_for_vector(
    ctx: *mut qjs::JSContext,
    this: qjs::JSValue,
    count: c_int,
    values: *mut qjs::JSValue,
) -> qjs::JSValue {
    // SAFETY: the arguments and `ACTIVE` as in `call`. The object is ours, and numbers need no
    // freeing. A property that cannot be added leaves its exception pending, for the script to throw.
    unsafe {
        let answer = call(ctx, this, count, values);
        let Some(active) = ACTIVE.get().as_ref().filter(|_| number(answer) == 0.0) else {
            return answer;
        };
        let axes = if count > 3 { number(*values.add(3)) as usize } else { 0 };
        let object = qjs::JS_NewObject(ctx);
        for (axis, value) in active.axes.into_iter().zip(active.io.as_ref()).take(axes) {
            let flags = qjs::JS_PROP_ENUMERABLE as c_int;
            if qjs::JS_IsException(object)
                || qjs::JS_DefinePropertyValue(ctx, object, axis, qjs::JS_NewFloat64(*value), flags)
                    < 0
            {
                qjs::JS_FreeValue(ctx, object);
                return qjs::JS_EXCEPTION;
            }
        }
        qjs::JS_PreventExtensions(ctx, object);
        object
    }
}

unsafe extern "C" fn call(
    _: *mut qjs::JSContext,
    _: qjs::JSValue,
    count: c_int,
    values: *mut qjs::JSValue,
) -> qjs::JSValue {
    let count = count as usize;
    // SAFETY: QuickJS passes `count` live values.
    let argument = |index: usize| number(unsafe { *values.add(index) });
    let op = if count > 0 { argument(0) as u32 } else { 0 };
    let mut args = Args::default();
    for (slot, index) in args.iter_mut().zip(1..count) {
        *slot = argument(index);
    }

    // SAFETY: `serve` points this at its own local for just as long as the script runs, and the
    // engine never calls back into the script, so this is the only reference to it.
    let result = match unsafe { ACTIVE.get().as_mut() } {
        None => call_outside_handler(op, &args),
        Some(active) if active.panic.is_some() => f64::NAN,
        Some(active) => {
            // SAFETY: as in `serve`; the script is suspended in this call.
            let io = unsafe { active.io.as_mut() };
            let called =
                panic::catch_unwind(AssertUnwindSafe(|| active.context.call(op, &args, io)));
            called.unwrap_or_else(|payload| {
                active.panic = Some(payload);
                f64::NAN
            })
        }
    };
    qjs::JS_NewFloat64(result)
}

/// Reads a number without running any script.
pub(super) fn number(value: qjs::JSValue) -> f64 {
    // SAFETY: each payload is read only under the tag that has it, and none is a pointer.
    unsafe {
        match qjs::JS_VALUE_GET_NORM_TAG(value) {
            qjs::JS_TAG_INT | qjs::JS_TAG_BOOL => qjs::JS_VALUE_GET_INT(value).into(),
            qjs::JS_TAG_FLOAT64 => qjs::JS_VALUE_GET_FLOAT64(value),
            qjs::JS_TAG_UNDEFINED | qjs::JS_TAG_NULL => 0.0,
            _ => f64::NAN,
        }
    }
}

/// `value` as text of bounded length. Half a surrogate pair becomes a replacement character.
pub(super) fn text_of(value: &Value) -> String {
    let ctx = value.ctx().as_raw().as_ptr();
    let mut length = 0;
    // SAFETY: `value` belongs to `ctx`, and the `length` bytes are copied before they are freed.
    unsafe {
        let bytes = qjs::JS_ToCStringLen(ctx, &raw mut length, value.as_raw());
        if bytes.is_null() {
            return String::new();
        }
        let kept = std::slice::from_raw_parts(bytes.cast(), length.min(MAX_TEXT_BYTES));
        let text = String::from_utf8_lossy(kept).into_owned();
        qjs::JS_FreeCString(ctx, bytes);
        text
    }
}
