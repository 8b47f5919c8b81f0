//! From one handler's JavaScript to typed code.
//!
//! The lowering walks the syntax as an interpreter would, but on [`Value`]s that say which sorts a
//! value may have and which registers hold each. Every call is inlined, so each helper is
//! specialised for its caller, and whatever is known folds away. An object or an array literal
//! stays in registers until something needs it to have an address.
//!
//! What a variable, a field or an array's items may hold is not known at its first use. So the walk
//! goes on [`Notes`] of what has been seen so far, adds to them, and is repeated until it adds
//! nothing. The code from the earlier walks is never run.

mod access;
mod arrays;
mod calls;
mod constants;
mod counters;
mod engine;
mod expressions;
mod flow;
mod intrinsics;
mod iteration;
mod lanes;
mod live;
mod notes;
mod numbers;
mod objects;
mod operators;
mod patterns;
mod recursion;
mod scopes;
mod short_loops;
mod statements;
mod value;
mod writes;

use foldhash::{HashMap, HashSet};
use tickroom_engine::Schema;

use self::calls::{Activation, Arguments};
use self::flow::{Fact, Test};
use self::notes::{ContextId, Notes};
use self::scopes::Scope;
use self::value::{Int, Place, Value};
use self::writes::OpenList;
use super::exits::{Cause, exit};
use super::frame::offsets;
use super::ir::{Binary, Code, End, Reg, Ty, Var};
use super::probe::Probe;
use super::snapshot::{Item, NodeId, ROOTS, Snapshot};
use super::texts::Texts;

/// The walks that one handler may take, and the operations and the syntax that one walk may.
const MOST_WALKS: usize = 40;
const MOST_OPERATIONS: usize = 40_000;
const MOST_STEPS: usize = 400_000;

/// Compiled code has no time limit, so it counts the steps that no unit pays for. A whole budget
/// spent on built-ins takes fewer than this.
const MOST_UNPAID: i64 = 1 << 24;

/// Constants that compiled code reads by address.
pub(super) type Table = Box<[u64]>;

/// Why a handler is not compiled.
#[derive(Clone, Debug)]
pub(super) struct Obstacle {
    pub at: u32,
    pub what: String,
}

#[derive(Clone, Copy)]
pub(super) struct Game<'a> {
    pub probe: &'a Probe<'a>,
    pub snapshot: &'a Snapshot,
    pub schema: &'a Schema,
    /// Whether the engine is to see each number before it is rounded.
    pub is_audited: bool,
    /// Whether to give the run up at each rare way, such as an index that is out of range.
    pub is_hasty: bool,
}

pub(super) struct Lowered {
    pub code: Code,
    pub tables: Vec<Table>,
    /// Whether a loop has a rare way, which costs it registers and tags on every turn.
    pub gains_from_haste: bool,
}

/// Control does not get here: the block has been ended.
struct Dead;

type Flow<T = ()> = Result<T, Dead>;

/// The variables that last for a whole run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Units,
    Unpaid,
    /// The runtime's place in the engine's stream.
    Cursor,
    /// The calls that recursion has added to those that are inlined.
    Depth,
    /// Whether a live value has been stored.
    Copied,
    /// How often the live values of a shape have been outdated.
    Stamp(NodeId),
}

/// One walk.
struct Lowerer<'a, 'w> {
    game: Game<'a>,
    texts: &'w mut Texts,
    notes: &'w mut Notes,
    is_step: bool,
    code: Code,
    tables: Vec<Table>,
    shared: HashMap<Shared, Var>,
    scopes: Vec<Scope>,
    activations: Vec<Activation<'a>>,
    /// The chain of calls that has led here.
    context: ContextId,
    /// The start of the syntax that is being walked, and of the last that was the game's own.
    position: u32,
    exit: u32,
    /// Work units that have yet to be taken off.
    owed: i64,
    /// How many places take units off.
    payments: usize,
    /// How many loops are too short to look at the budget.
    unchecked_loops: usize,
    loops: usize,
    /// The counted loops that could be unrolled, with the operations that each would then have.
    short_loops: Vec<((ContextId, u32), usize)>,
    open: Option<OpenList>,
    rare_ways: usize,
    gains_from_haste: bool,
    facts: Vec<Fact>,
    tests: HashMap<Reg, Test>,
    /// Floats that are more than -∞.
    finite: HashSet<Reg>,
    /// Floats that are one integer over another.
    quotients: HashMap<Reg, [Int; 2]>,
    /// The rows that ids stand for.
    places: HashMap<Reg, Place>,
    /// Whether the operation in hand is for one of several sorts that a value may have.
    has_alternatives: bool,
    steps: usize,
    obstacle: Option<Obstacle>,
}

pub(super) fn handler(game: Game, texts: &mut Texts, handler: usize) -> Result<Lowered, Obstacle> {
    let name = &game.schema.handler_names[handler];
    if name == "rules.migrate" {
        return Err(Obstacle { at: 0, what: "it runs once, on values of unknown types".into() });
    }
    let mut notes = Notes::default();
    for _ in 0..MOST_WALKS {
        let mut walk = Lowerer {
            game,
            texts,
            notes: &mut notes,
            is_step: name.starts_with("steps."),
            code: Code::new(),
            tables: Vec::new(),
            shared: HashMap::default(),
            scopes: Vec::new(),
            activations: Vec::new(),
            context: 0,
            position: 0,
            exit: 0,
            owed: 0,
            payments: 0,
            unchecked_loops: 0,
            loops: 0,
            short_loops: Vec::new(),
            open: None,
            rare_ways: 0,
            gains_from_haste: false,
            facts: Vec::new(),
            tests: HashMap::default(),
            finite: HashSet::default(),
            quotients: HashMap::default(),
            places: HashMap::default(),
            has_alternatives: false,
            steps: 0,
            obstacle: None,
        };
        let _: Flow = walk.run(handler);
        walk.choose_unrolled();
        let is_final = !std::mem::take(&mut walk.notes.have_grown) || walk.steps > MOST_STEPS;
        if is_final {
            let Lowerer { code, tables, gains_from_haste, obstacle, .. } = walk;
            return obstacle.map_or(Ok(Lowered { code, tables, gains_from_haste }), Err);
        }
    }
    Err(Obstacle { at: 0, what: "its types do not settle".into() })
}

impl Lowerer<'_, '_> {
    fn run(&mut self, handler: usize) -> Flow {
        self.code.meter = Some(self.shared_var(Shared::Units));
        let units = self.code.load_int(Code::FRAME, offsets::UNITS);
        self.set_shared(Shared::Units, units);
        let subject = self.code.load_int(Code::FRAME, offsets::SUBJECT);
        let table = self.root("table")?;
        let caller = self.constant(self.game.snapshot.node(table).items[handler])?;
        self.call(&caller, Value::UNDEFINED, Arguments::of([Value::count(subject)]))?;
        self.finish()
    }

    /// Ends the run as a success, if it is within its budget.
    fn finish<T>(&mut self) -> Flow<T> {
        let units = self.check_units()?;
        self.code.end(End::Finish(units));
        Err(Dead)
    }

    fn check_units(&mut self) -> Flow<Reg> {
        self.pay();
        let (units, zero) = (self.get_shared(Shared::Units), self.code.int(0));
        let within = self.code.binary(Binary::AtMost, zero, units);
        self.require(within)?;
        Ok(units)
    }

    fn count_unpaid(&mut self, steps: Reg) -> Flow {
        let before = self.get_shared(Shared::Unpaid);
        let all = self.code.binary(Binary::Add, before, steps);
        self.set_shared(Shared::Unpaid, all);
        let within = self.code.with(Binary::Below, all, MOST_UNPAID);
        self.require(within)
    }

    fn pay(&mut self) {
        if self.owed != 0 {
            let units = self.get_shared(Shared::Units);
            let left = self.code.with(Binary::Sub, units, std::mem::take(&mut self.owed));
            self.set_shared(Shared::Units, left);
        }
    }

    fn shared_var(&mut self, name: Shared) -> Var {
        *self.shared.entry(name).or_insert_with(|| self.code.var(Ty::Int, true))
    }

    fn get_shared(&mut self, name: Shared) -> Reg {
        let var = self.shared_var(name);
        self.code.get(var)
    }

    fn set_shared(&mut self, name: Shared, value: Reg) {
        let var = self.shared_var(name);
        self.payments += usize::from(name == Shared::Units);
        self.code.set(var, value);
    }

    /// A member of what `sdk/src/runtime/native/index.ts` gives as `roots`.
    fn root(&mut self, name: &str) -> Flow<NodeId> {
        match self.member_of(ROOTS, name).and_then(Item::node) {
            Some(node) => Ok(node),
            None => self.unsupported(format!("the runtime has no `{name}`")),
        }
    }

    fn member_of(&mut self, node: NodeId, name: &str) -> Option<Item> {
        self.game.snapshot.value(node, self.texts.id(name))
    }

    fn call_root<const N: usize>(&mut self, name: &str, arguments: [Value; N]) -> Flow<Value> {
        let function = self.root(name)?;
        let function = self.constant(Item::Node(function))?;
        self.call(&function, Value::UNDEFINED, Arguments::of(arguments))
    }

    /// Notes where the walk is.
    fn visit(&mut self, start: u32) -> Flow {
        self.position = start;
        if self.activations.last().is_some_and(Activation::is_authored) {
            self.exit = start;
        }
        self.steps += 1;
        if self.code.size > MOST_OPERATIONS || self.steps > MOST_STEPS {
            self.steps += MOST_STEPS;
            self.obstacle = None;
            return self.unsupported("it is too large once its calls are inlined");
        }
        Ok(())
    }

    /// Goes on along a way that most handlers never take.
    fn rarely(&mut self) -> Flow {
        if self.game.is_hasty {
            return self.give_up();
        }
        self.rare_ways += 1;
        self.code.go_cold();
        Ok(())
    }

    fn give_up<T>(&mut self) -> Flow<T> {
        self.give_up_for(Cause::Other)
    }

    fn give_up_for<T>(&mut self, cause: Cause) -> Flow<T> {
        self.code.end(End::GiveUp(exit(self.exit, cause)));
        Err(Dead)
    }

    /// Something that JavaScript can do and this compiler cannot.
    fn unsupported<T>(&mut self, what: impl Into<String>) -> Flow<T> {
        self.obstacle.get_or_insert_with(|| Obstacle { at: self.exit, what: what.into() });
        self.give_up()
    }

    /// The same, for an operand of an odd sort. If it may have other sorts, then this is likely not
    /// one that it really has here, and the handler is worth compiling.
    fn mismatch<T>(&mut self, what: impl Into<String>) -> Flow<T> {
        if self.has_alternatives { self.give_up() } else { self.unsupported(what) }
    }
}
