//! What the lowering knows of a JavaScript value.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::notes::SiteId;
use super::scopes::Environment;
use crate::native::ir::{Reg, Var};
use crate::native::snapshot::{NodeId, Sort};

/// One of these cases. The registers of the others hold anything.
#[derive(Clone)]
pub(super) enum Value {
    One(Case),
    /// The register holds the [`Tag`](super::notes::Tag) of the case that applies.
    Several(Reg, Rc<[Case]>),
}

#[derive(Clone)]
pub(super) enum Case {
    Undefined,
    Null,
    Bool(Reg),
    Number(Number),
    Text(Reg),
    Entity(Entity),
    /// An object that is never changed or compared, so that its members are all there is to it.
    Record(SiteId, Rc<[Value]>),
    /// Any other object, by address.
    Object(SiteId, Reg),
    /// An array that is never changed or compared, and whose items are each known.
    Tuple(SiteId, Rc<[Value]>),
    Array(SiteId, Reg),
    /// One of these nodes of the snapshot, by its number.
    Fixed(Sort, Rc<BTreeSet<NodeId>>, Reg),
    Closure(Closure),
    /// The runtime's name for a row of the room.
    Place(Place),
    /// A struct, a list or a map in a row.
    Live(Live),
    Cursor(Rc<Cursor>),
}

/// At least one of the two is there.
#[derive(Clone, Copy)]
pub(super) struct Number {
    /// If it is known to be whole.
    pub int: Option<Int>,
    /// Beside an `int`, this is there only for the sign of a zero, and is seldom needed.
    pub float: Option<Reg>,
}

#[derive(Clone, Copy)]
pub(super) struct Int {
    pub reg: Reg,
    pub least: i64,
    pub most: i64,
}

/// Doubles hold every integer up to here.
pub(super) const EXACT: i64 = 1 << 53;

/// An entity, a seat or the room.
#[derive(Clone)]
pub(super) struct Entity {
    /// Those that it may be of, in order.
    pub kinds: Rc<[u16]>,
    pub kind: Reg,
    pub id: Reg,
    /// The addresses of its row's words and lists.
    pub words: Reg,
    pub lists: Reg,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Closure {
    pub function: usize,
    pub environment: Environment,
}

#[derive(Clone)]
pub(super) struct Place {
    pub entity: Entity,
    /// From the entity's row inwards: a list, and an item of it.
    pub path: Rc<[(u16, Reg)]>,
}

#[derive(Clone)]
pub(super) struct Live {
    pub shape: NodeId,
    pub place: Place,
    /// Its shape's stamp when it was made.
    pub stamp: Reg,
}

/// An iterator: three functions, as `cursor` in `intrinsics.ts` takes them.
pub(super) struct Cursor {
    pub count: Value,
    pub at: Value,
    pub keeps: Option<Value>,
    pub is_spent: Var,
}

impl Value {
    pub const UNDEFINED: Value = Value::One(Case::Undefined);

    pub fn cases(&self) -> &[Case] {
        match self {
            Value::One(case) => std::slice::from_ref(case),
            Value::Several(_, cases) => cases,
        }
    }

    pub fn only(&self) -> Option<&Case> {
        if let Value::One(case) = self { Some(case) } else { None }
    }

    pub fn bool(truth: Reg) -> Value {
        Value::One(Case::Bool(truth))
    }

    /// A whole number that fits 32 bits, unsigned.
    pub fn count(reg: Reg) -> Value {
        Number::int(reg, 0, u32::MAX.into()).into()
    }
}

impl Number {
    pub fn int(reg: Reg, least: i64, most: i64) -> Number {
        Number { int: Some(Int { reg, least, most }), float: None }
    }

    pub fn float(reg: Reg) -> Number {
        Number { int: None, float: Some(reg) }
    }
}

impl From<Case> for Value {
    fn from(case: Case) -> Value {
        Value::One(case)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value::One(Case::Number(number))
    }
}

impl Case {
    pub fn is_nullish(&self) -> bool {
        matches!(self, Case::Undefined | Case::Null)
    }

    pub fn is_primitive(&self) -> bool {
        self.is_nullish() || matches!(self, Case::Bool(_) | Case::Number(_) | Case::Text(_))
    }

    pub fn may_hold_closures(&self) -> bool {
        match self {
            Case::Record(_, parts) | Case::Tuple(_, parts) => {
                parts.iter().filter_map(Value::only).any(Case::may_hold_closures)
            }
            _ => matches!(self, Case::Closure(_) | Case::Cursor(_)),
        }
    }

    /// For a message.
    pub fn noun(&self) -> &'static str {
        match self {
            Case::Undefined => "undefined",
            Case::Null => "null",
            Case::Bool(_) => "a boolean",
            Case::Number(_) => "a number",
            Case::Text(_) => "a string",
            Case::Entity(_) => "an entity",
            Case::Tuple(..) | Case::Array(..) | Case::Fixed(Sort::Array, ..) => "an array",
            Case::Closure(_) | Case::Fixed(Sort::Function, ..) => "a function",
            Case::Live(_) => "a field's list, map or struct",
            Case::Cursor(_) => "an iterator",
            Case::Record(..) | Case::Object(..) | Case::Fixed(..) | Case::Place(_) => "an object",
        }
    }
}
