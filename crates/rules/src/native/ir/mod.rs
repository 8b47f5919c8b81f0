//! The small typed code between JavaScript and the machine: 64-bit integers and floats, in blocks.
//!
//! A [`Reg`] is set once, and a [`Var`] as often as needed. Building an operation on constants
//! gives a constant, which is how the lowering folds away what it knows.

mod fold;
mod liveness;
mod recall;
mod threads;

use foldhash::HashMap;
pub(super) use liveness::{Needed, Saved};
pub(super) use threads::Thread;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reg(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block(pub u32);

/// A truth is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unary {
    /// The same value under another name.
    Copy,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Rounds to an `f32`.
    Single,
    /// The bits of the nearest `f32`, with -0 as 0.
    SingleBits,
    ToFloat,
    /// Truncates and saturates. NaN gives 0.
    ToInt,
    /// The low bits, this many, as a signed number.
    Signed(u8),
    /// Of the low 32 bits.
    LeadingZeros,
}

/// Both operands have one type. Floats follow IEEE 754, with `Min` and `Max` as in JavaScript.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    /// Of integers, by one that is not zero, as their `Div` is.
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
    CopySign,
    Equal,
    Unequal,
    Less,
    AtMost,
    /// `Less`, of integers taken as unsigned.
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Width {
    Whole(Ty),
    U16,
    U32,
    I32,
    F32,
}

/// A function of the process. Its parameters have the types of the arguments that it is given.
#[derive(Clone, Copy, Debug)]
pub(super) struct Helper {
    pub address: *const (),
    pub returns: Ty,
    /// Whether a call may be left out if its result is not used.
    pub is_pure: bool,
}

/// The place in the script at which a run is given up.
pub(super) type Exit = u32;

#[derive(Clone, Debug)]
pub(super) enum Op {
    Constant(u64),
    Parameter,
    /// The address of the run's [`Frame`](super::frame::Frame).
    Frame,
    Unary(Unary, Reg),
    Binary(Binary, Reg, Reg),
    Select(Reg, Reg, Reg),
    Load(Width, Reg, i32),
    Store {
        address: Reg,
        offset: i32,
        value: Reg,
    },
    /// Of the low 32 bits of an integer.
    StoreWord {
        address: Reg,
        offset: i32,
        value: Reg,
    },
    Get(Var),
    Set(Var, Reg),
    Call(Helper, Vec<Reg>),
    /// Gives the run up unless this is true.
    Require(Reg, Exit),
    /// Runs a recursion from within itself, and goes on with all that it has defined restored.
    Recurse(usize, Exit),
}

#[derive(Clone, Debug, Default)]
pub(super) enum End {
    #[default]
    Open,
    Jump(Block, Vec<Reg>),
    Branch(Reg, Block, Block),
    GiveUp(Exit),
    /// With the units that are left.
    Finish(Reg),
    Enter(usize, Exit),
    Return(usize),
}

#[derive(Default)]
pub(super) struct Body {
    pub parameters: Vec<Reg>,
    pub ops: Vec<Reg>,
    pub end: End,
    pub is_cold: bool,
    /// The one block that leads here, if this is a side of its branch.
    branched_from: Option<Block>,
}

/// A function that calls itself, laid out within its caller. So it shares that caller's variables,
/// as a closure must.
pub(super) struct Recursion {
    pub entry: Block,
    /// Where the outermost call goes on.
    pub after: Block,
    /// What is defined from these on belongs to each call.
    pub first_reg: Reg,
    pub first_var: Var,
}

pub(super) struct Variable {
    pub ty: Ty,
    /// Whether it is one for the whole run, whatever recurses.
    pub is_shared: bool,
}

pub(super) struct Code {
    pub regs: Vec<(Ty, Op)>,
    pub blocks: Vec<Body>,
    pub vars: Vec<Variable>,
    /// The shared variable that counts work units, which nearly every block changes.
    pub meter: Option<Var>,
    /// How many calls there are so far that may change the room.
    pub calls: usize,
    pub recursions: Vec<Recursion>,
    /// Where operations are added.
    pub current: Block,
    /// How many have been.
    pub size: usize,
    constants: HashMap<(Ty, u64), Reg>,
}

impl Op {
    pub fn operands(&self) -> impl Iterator<Item = Reg> {
        let (few, many): ([Option<Reg>; 3], &[Reg]) = match *self {
            Op::Unary(_, a) | Op::Load(_, a, _) | Op::Set(_, a) | Op::Require(a, _) => {
                ([Some(a), None, None], &[])
            }
            Op::Binary(_, a, b)
            | Op::Store { address: a, value: b, .. }
            | Op::StoreWord { address: a, value: b, .. } => ([Some(a), Some(b), None], &[]),
            Op::Select(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            Op::Call(_, ref arguments) => ([None; 3], arguments),
            _ => ([None; 3], &[]),
        };
        few.into_iter().flatten().chain(many.iter().copied())
    }
}

impl Code {
    pub const FRAME: Reg = Reg(0);

    pub fn new() -> Code {
        Code {
            regs: vec![(Ty::Int, Op::Frame)],
            blocks: vec![Body::default()],
            vars: Vec::new(),
            meter: None,
            calls: 0,
            recursions: Vec::new(),
            current: Block(0),
            size: 0,
            constants: HashMap::default(),
        }
    }

    pub fn ty(&self, reg: Reg) -> Ty {
        self.regs[reg.0 as usize].0
    }

    pub fn op(&self, reg: Reg) -> &Op {
        &self.regs[reg.0 as usize].1
    }

    pub fn body(&mut self, block: Block) -> &mut Body {
        &mut self.blocks[block.0 as usize]
    }

    /// A register that is in no block.
    pub fn define(&mut self, ty: Ty, op: Op) -> Reg {
        self.regs.push((ty, op));
        Reg(self.regs.len() as u32 - 1)
    }

    pub fn add(&mut self, ty: Ty, op: Op) -> Reg {
        self.calls +=
            usize::from(matches!(op, Op::Call(Helper { is_pure: false, .. }, _) | Op::Recurse(..)));
        let reg = self.define(ty, op);
        self.body(self.current).ops.push(reg);
        self.size += 1;
        reg
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Reg {
        if let Some(reg) = self.constants.get(&(ty, bits)) {
            return *reg;
        }
        let reg = self.define(ty, Op::Constant(bits));
        self.constants.insert((ty, bits), reg);
        reg
    }

    pub fn int(&mut self, value: i64) -> Reg {
        self.constant(Ty::Int, value as u64)
    }

    pub fn float(&mut self, value: f64) -> Reg {
        self.constant(Ty::Float, value.to_bits())
    }

    pub fn bits(&self, reg: Reg) -> Option<u64> {
        if let Op::Constant(bits) = self.op(reg) { Some(*bits) } else { None }
    }

    pub fn known(&self, reg: Reg) -> Option<i64> {
        self.bits(reg).map(|bits| bits as i64)
    }

    pub fn block(&mut self) -> Block {
        self.blocks.push(Body::default());
        self.size += 1;
        Block(self.blocks.len() as u32 - 1)
    }

    /// Goes on in a block that is seldom reached.
    pub fn go_cold(&mut self) {
        let cold = self.block();
        self.body(cold).is_cold = true;
        self.end(End::Jump(cold, Vec::new()));
        self.current = cold;
    }

    pub fn parameter(&mut self, block: Block, ty: Ty) -> Reg {
        let reg = self.define(ty, Op::Parameter);
        self.body(block).parameters.push(reg);
        reg
    }

    pub fn end(&mut self, end: End) {
        self.body(self.current).end = end;
    }

    /// It starts as zero.
    pub fn var(&mut self, ty: Ty, is_shared: bool) -> Var {
        self.vars.push(Variable { ty, is_shared });
        Var(self.vars.len() as u32 - 1)
    }

    pub fn get(&mut self, var: Var) -> Reg {
        self.add(self.vars[var.0 as usize].ty, Op::Get(var))
    }

    pub fn set(&mut self, var: Var, value: Reg) {
        self.add(Ty::Int, Op::Set(var, value));
    }

    pub fn load(&mut self, width: Width, address: Reg, offset: usize) -> Reg {
        let ty = match width {
            Width::Whole(ty) => ty,
            Width::F32 => Ty::Float,
            _ => Ty::Int,
        };
        let load = (width, address, offset as i32);
        self.recall(|op| matches!(*op, Op::Load(width, from, at) if (width, from, at) == load))
            .unwrap_or_else(|| self.add(ty, Op::Load(load.0, load.1, load.2)))
    }

    pub fn load_int(&mut self, address: Reg, offset: usize) -> Reg {
        self.load(Width::Whole(Ty::Int), address, offset)
    }

    pub fn store(&mut self, address: Reg, offset: usize, value: Reg) {
        self.add(Ty::Int, Op::Store { address, offset: offset as i32, value });
    }

    pub fn call(&mut self, helper: Helper, arguments: &[Reg]) -> Reg {
        self.add(helper.returns, Op::Call(helper, arguments.to_vec()))
    }

    /// An operation on an integer and a constant.
    pub fn with(&mut self, op: Binary, a: Reg, b: i64) -> Reg {
        let b = self.int(b);
        self.binary(op, a, b)
    }

    /// The address of an item in a run of them.
    pub fn item(&mut self, start: Reg, index: Reg, bytes: usize) -> Reg {
        let offset = self.with(Binary::Mul, index, bytes as i64);
        self.binary(Binary::Add, start, offset)
    }
}
