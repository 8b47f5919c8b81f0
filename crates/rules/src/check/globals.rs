//! The globals that rules may use, and what to say about the others.

use crate::lists;

/// Why something is refused, and what to write instead.
#[derive(Clone, Copy)]
pub(super) struct Refusal {
    pub reason: &'static str,
    pub remedy: &'static str,
}

pub(super) const ASYNC: Refusal = Refusal {
    reason: "a handler finishes within its tick",
    remedy: "do the later part in an event: world.after(seconds, target, event)",
};
pub(super) const REGEX: Refusal = Refusal {
    reason: "the work of a regular expression cannot be counted",
    remedy: "use includes, startsWith, indexOf or split, or loop over the characters",
};
pub(super) const LOCALE: Refusal = Refusal {
    reason: "locales differ between machines",
    remedy: "compare with < and >, use toFixed or toLowerCase, or format the text in the view",
};
pub(super) const REFLECTION: Refusal = Refusal {
    reason: "it leads to built-ins that cannot be checked",
    remedy: "use plain objects and classes, and test a value's type with instanceof",
};
pub(super) const RUNTIME_CODE: Refusal = Refusal {
    reason: "code that is made or loaded while a game runs cannot be checked",
    remedy: "write a function, and import it at the top of the file",
};
pub(super) const OUTSIDE: Refusal = Refusal {
    reason: "rules can reach nothing but `world`",
    remedy: "do this in the view, and pass the result in as input or a command",
};
const CLOCK: Refusal = Refusal {
    reason: "a clock reads differently on every machine",
    remedy: "count time in ticks: world.tick, world.dt and world.ticks(seconds)",
};
const TIMER: Refusal = Refusal {
    reason: "a timer would fire outside the room's ticks",
    remedy: "use world.after(seconds, target, event), or compare with world.tick",
};
const NETWORK: Refusal = Refusal {
    reason: "the network answers differently each time",
    remedy: "import fixed data as JSON, or fetch it in the view and send a command",
};
const WEAK: Refusal = Refusal {
    reason: "weak references depend on the garbage collector",
    remedy: "use a Map or a Set inside the handler, or keep the value in a field",
};
const RANDOM: Refusal = Refusal {
    reason: "its numbers cannot be replayed",
    remedy: "use world.random(), Math.random() or rng(seed)",
};
const CLONE: Refusal = Refusal {
    reason: "only browsers have it",
    remedy: "copy with { ...value } or [...items]; storing a value in a field copies it too",
};
const UNKNOWN: Refusal = Refusal {
    reason: "it is not declared here, and is not a built-in that rules may use",
    remedy: "check the spelling, or declare or import it",
};

const REFUSED: [(&str, Refusal); 12] = [
    ("Date performance Temporal", CLOCK),
    ("setTimeout setInterval setImmediate clearTimeout clearInterval requestAnimationFrame", TIMER),
    ("fetch XMLHttpRequest WebSocket EventSource WebTransport", NETWORK),
    ("Promise queueMicrotask Atomics SharedArrayBuffer Worker", ASYNC),
    ("eval Function WebAssembly require", RUNTIME_CODE),
    ("WeakRef WeakMap WeakSet FinalizationRegistry", WEAK),
    ("RegExp", REGEX),
    ("Intl", LOCALE),
    ("crypto", RANDOM),
    ("structuredClone", CLONE),
    ("Reflect Proxy", REFLECTION),
    ("globalThis global window document navigator location localStorage process", OUTSIDE),
];

pub(super) fn refusal(name: &str) -> Refusal {
    REFUSED.iter().find(|(names, _)| lists(names, name)).map_or(UNKNOWN, |&(_, refusal)| refusal)
}

/// Whether a global may appear other than called, constructed or before a dot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freedom {
    /// An alias would hide its members from the checker and the lowering.
    None,
    /// As in `items.map(Number)`.
    Callback,
    /// As in `class Foul extends Error`.
    Base,
    Anywhere,
}

pub(super) struct Allowed {
    names: &'static str,
    pub members: &'static str,
    pub freedom: Freedom,
}

pub(crate) const TYPED_ARRAYS: &str = "Int8Array Uint8Array Uint8ClampedArray Int16Array \
    Uint16Array Int32Array Uint32Array Float32Array Float64Array BigInt64Array BigUint64Array";

const fn allow(names: &'static str, members: &'static str, freedom: Freedom) -> Allowed {
    Allowed { names, members, freedom }
}

const ALLOWED: [Allowed; 15] = [
    allow(
        "Math",
        "E LN2 LN10 LOG2E LOG10E PI SQRT1_2 SQRT2 abs ceil clz32 floor fround imul max min round \
         sign sqrt trunc random sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh \
         exp expm1 log log2 log10 log1p pow cbrt hypot",
        Freedom::None,
    ),
    allow(
        "Object",
        "assign create defineProperty entries freeze fromEntries hasOwn is isFrozen keys seal \
         values",
        Freedom::None,
    ),
    allow("Array", "from isArray of", Freedom::None),
    allow("JSON", "parse stringify", Freedom::None),
    allow("console", "log info warn error debug", Freedom::None),
    allow("Symbol", "hasInstance iterator toPrimitive toStringTag", Freedom::None),
    allow(TYPED_ARRAYS, "from of BYTES_PER_ELEMENT", Freedom::None),
    allow("ArrayBuffer", "isView", Freedom::None),
    allow("DataView", "", Freedom::None),
    allow(
        "Number",
        "EPSILON MAX_SAFE_INTEGER MAX_VALUE MIN_SAFE_INTEGER MIN_VALUE NaN NEGATIVE_INFINITY \
         POSITIVE_INFINITY isFinite isInteger isNaN isSafeInteger parseFloat parseInt",
        Freedom::Callback,
    ),
    allow("String", "fromCharCode fromCodePoint raw", Freedom::Callback),
    allow("BigInt", "asIntN asUintN", Freedom::Callback),
    allow("Boolean", "", Freedom::Callback),
    allow("Map Set Error RangeError ReferenceError SyntaxError TypeError", "", Freedom::Base),
    allow(
        "undefined NaN Infinity isFinite isNaN parseFloat parseInt decodeURIComponent \
         encodeURIComponent",
        "",
        Freedom::Anywhere,
    ),
];

pub(super) fn allowed(name: &str) -> Option<&'static Allowed> {
    ALLOWED.iter().find(|allowed| lists(allowed.names, name))
}

pub(crate) fn allowed_names() -> impl Iterator<Item = &'static str> {
    ALLOWED.iter().flat_map(|allowed| allowed.names.split_ascii_whitespace())
}

/// Why no value's property may be called `name`, if that is so.
pub(super) fn refused_property(name: &str) -> Option<Refusal> {
    const PROTOTYPES: &str =
        "constructor __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__";
    if name == "localeCompare" || name.starts_with("toLocale") {
        return Some(LOCALE);
    }
    lists(PROTOTYPES, name).then_some(REFLECTION)
}
