//! The engine calls: all that a handler can do to a room.
//!
//! Calls take and return numbers. Longer values travel in two streams, a page of [`Io`] at a
//! time: the script pushes its stream before the call that consumes it, and a call that answers
//! with a stream leaves the first page in `io`. A call that fails returns NaN and streams out the
//! message, which the script throws, so no exception ever crosses the engine. Once the calls have
//! spent the handler's work units they return -∞, and the script stops.

#[cfg(feature = "audit")]
mod audit;
mod direct;
mod error;
mod fields;
mod former;
mod geometry;
mod math;
mod messages;
mod space;
mod table;
#[cfg(feature = "rules")]
mod ways;

#[cfg(feature = "audit")]
pub use audit::{Audit, Loss, Part, Trip};
use error::CallError;
use glam::DVec3;
pub use table::Op;

use crate::save::Former;
use crate::schema::columns::{entity, request, room};
use crate::world::{Filter, Found};
use crate::{
    Descent, Entity, EntityId, KindId, Layout, Mark, Rows, Scalar, Seat, Span, Timing, World,
    limits,
};

/// A replica runs only steps.
pub(crate) const HAS_RULES: bool = cfg!(feature = "rules");

pub const IO_LEN: usize = 256;
/// The memory that a script and the engine share.
pub type Io = [f64; IO_LEN];
pub type Args = [f64; 9];

/// What any call costs. Those that move more than a few numbers cost one unit more for each.
pub const CALL_UNITS: u32 = 4;

/// Which sort of handler is running, and so which calls it may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Step,
    Think,
    Command,
    Rule,
    /// A rule that may change nothing.
    Look,
    Migrate,
}

impl Role {
    /// The work units after which such a handler is stopped.
    pub fn units(self) -> u32 {
        match self {
            Role::Step => limits::STEP_UNITS,
            Role::Migrate => limits::MIGRATE_UNITS,
            _ => limits::HANDLER_UNITS,
        }
    }
}

type Answer = Result<f64, CallError>;

/// What calls need between them, kept from handler to handler so that they do not allocate.
#[derive(Default)]
pub(crate) struct Buffers {
    from_script: Vec<f64>,
    to_script: Vec<f64>,
    path: Vec<Descent>,
    found: Found,
    filter: Filter,
    /// What the running step has spawned, and so may write.
    pub spawned: Vec<EntityId>,
    /// Of the running step.
    pub timing: Timing,
    /// Where the running step came down on the ground, and after how much of its tick.
    pub landing: Option<(DVec3, f64)>,
    /// Who the next effect is for.
    to: Option<Vec<Seat>>,
    /// What the last `think` decided.
    pub bot_input: Option<Rows>,
    pub bot_commands: Vec<(u16, Rows)>,
    pub yielded: Vec<f64>,
    pub logs: Vec<String>,
    /// While `migrate` runs.
    pub former: Option<Former>,
    #[cfg(feature = "rules")]
    pub ways: crate::ways::Ways,
}

impl Buffers {
    /// Before a handler starts.
    #[inline]
    fn prepare(&mut self, argument: Option<(&Layout, &Rows)>) {
        self.from_script.clear();
        self.to_script.clear();
        self.path.clear();
        self.spawned.clear();
        (self.to, self.landing) = (None, None);
        if let Some((layout, row)) = argument {
            row.stream_row(layout, &mut self.to_script);
        }
    }
}

/// One handler's access to its room.
pub struct Context<'a> {
    world: &'a mut World,
    buffers: &'a mut Buffers,
    role: Role,
    subject: EntityId,
    argument: Option<(&'a Layout, &'a Rows)>,
    /// The room, and the numbers of log lines and bot's commands, as the handler found them.
    start: (Mark, usize, usize),
    /// How much of `to_script` has been handed over.
    paged: usize,
    units: u32,
    waived: bool,
    step_draws: u64,
    refusal: Option<String>,
    #[cfg(feature = "audit")]
    audit: Option<Box<Audit>>,
}

/// Answers a call that a script makes while its modules load, when only `Math` works.
pub fn call_outside_handler(op: u32, args: &Args) -> f64 {
    if op == Op::Math as u32 { math::apply(args[0] as u32, args[1], args[2]) } else { f64::NAN }
}

impl<'a> Context<'a> {
    #[inline]
    pub(crate) fn new(
        world: &'a mut World,
        buffers: &'a mut Buffers,
        role: Role,
        subject: EntityId,
        argument: Option<(&'a Layout, &'a Rows)>,
    ) -> Context<'a> {
        assert!(HAS_RULES || role == Role::Step, "rules need the engine's `rules` feature");
        let start = (world.mark(), buffers.logs.len(), buffers.bot_commands.len());
        buffers.prepare(argument);
        Context {
            world,
            buffers,
            role,
            subject,
            argument,
            start,
            paged: 0,
            units: 0,
            waived: false,
            step_draws: 0,
            refusal: None,
            #[cfg(feature = "audit")]
            audit: None,
        }
    }

    /// Undoes all that the handler has done, so that a runner can run it again in another way.
    pub fn restart(&mut self) {
        let (mark, logs, bot_commands) = self.start;
        self.world.rollback(mark, &mut |_, _| {});
        #[cfg(feature = "rules")]
        self.buffers.ways.conclude(true);
        self.buffers.logs.truncate(logs);
        self.buffers.bot_commands.truncate(bot_commands);
        self.buffers.bot_input.take_if(|_| self.role == Role::Think);
        (self.paged, self.units, self.waived, self.step_draws, self.refusal) =
            (0, 0, false, 0, None);
        self.buffers.prepare(self.argument);
    }

    /// Without rules it is a constant, so the compiler drops all that only they can do.
    #[inline(always)]
    fn role(&self) -> Role {
        if HAS_RULES { self.role } else { Role::Step }
    }

    pub fn schema(&self) -> &std::sync::Arc<crate::Schema> {
        &self.world.schema
    }

    /// What the calls have cost so far.
    pub fn units(&self) -> u32 {
        self.units
    }

    /// Where the handler began, the units that the calls cost, and the reason if a command was
    /// refused.
    #[inline]
    pub(crate) fn finish(&mut self) -> (Mark, u32, Option<String>) {
        // What a rule has written is committed or rolled back next, and either closes them.
        if matches!(self.role(), Role::Step | Role::Look) {
            self.world.close_drafts();
        }
        (self.start.0, self.units, self.refusal.take())
    }

    /// Puts the handler's argument (input, payload) where the script reads it.
    #[inline]
    pub fn begin(&mut self, io: &mut Io) {
        self.turn_page(io);
    }

    /// Keeps a line that the handler printed.
    pub fn log(&mut self, line: String) {
        if self.buffers.logs.len() < limits::LOG_LINES_PER_TICK {
            self.buffers.logs.push(line);
        }
    }

    /// Makes the call with this number in [`Op::ALL`].
    #[inline]
    pub fn call(&mut self, op: u32, args: &Args, io: &mut Io) -> f64 {
        let op = Op::ALL.get(op as usize).copied();
        match op {
            Some(Op::Math) => return math::apply(args[0] as u32, args[1], args[2]),
            Some(Op::Waive) => self.waived = args[0] != 0.0,
            Some(Op::Pull) => self.turn_page(io),
            Some(Op::Push) => {
                let page = &io[..(args[0] as usize).min(IO_LEN)];
                self.charge(page.len());
                self.buffers.from_script.extend_from_slice(page);
            }
            Some(Op::Enter) => {
                self.buffers.path.push(Descent { list: args[0] as u16, item: args[1] as u32 });
            }
            _ => return self.answer(op, args, io),
        }
        0.0
    }

    fn answer(&mut self, op: Option<Op>, args: &Args, io: &mut Io) -> f64 {
        self.buffers.to_script.clear();
        self.charge(if op == Some(Op::Length) { 0 } else { CALL_UNITS as usize });
        let answer = match op {
            _ if self.units > self.role().units() => Err(CallError::BudgetSpent),
            #[cfg(feature = "audit")]
            Some(op) if self.audit.is_some() => self.dispatch_audited(op, args),
            Some(op) => self.dispatch(op, args),
            None => Err(CallError::Malformed),
        };
        self.charge(self.buffers.to_script.len());
        self.buffers.from_script.clear();
        self.buffers.path.clear();
        let answer = answer.unwrap_or_else(|error| {
            let message = Rows::text(&error.to_string());
            self.buffers.to_script.clear();
            self.buffers.to_script.push(message.len.into());
            self.buffers.to_script.extend(message.words.into_iter().map(f64::from));
            // A script that catches this error must not go on working.
            if matches!(error, CallError::BudgetSpent) { f64::NEG_INFINITY } else { f64::NAN }
        });
        self.paged = 0;
        self.turn_page(io);
        answer
    }

    #[cfg_attr(feature = "audit", inline(always))]
    fn dispatch(&mut self, op: Op, args: &Args) -> Answer {
        let id = EntityId(args[0] as u32);
        match op {
            Op::Units => Ok(self.units.into()),
            Op::Random => Ok(self.random()),
            Op::Get => self.get(id, args[1] as usize),
            Op::Set => self.set(id, args[1] as usize, &args[2..3]),
            Op::SetVector => self.set(id, args[1] as usize, &args[2..4]),
            Op::SetVector3 => self.set(id, args[1] as usize, &args[2..5]),
            Op::Read => self.read(id, &span(args)),
            Op::Write => self.write(id, &span(args)),
            Op::Length => self.length(id, args[1] as usize),
            Op::Splice => self.splice(id, args[1] as usize, args[2] as u32, args[3] as u32),
            Op::Find => self.find(id, args[1] as usize),
            Op::KindOf => Ok(self.world.get(id).map_or(-1.0, |entity| entity.kind.0.into())),
            Op::SeatAt => Ok(self.seat_at(args[0] as u16)),
            Op::Seats => Ok(self.seats()),
            Op::All => self.all(args[0]),
            Op::Near => self.near(args[0], self.vector(&args[1..]), args[4]),
            Op::Nearest => self.nearest(args),
            Op::InBox => self.in_box(args),
            Op::Ray => self.ray(args),
            Op::Sweep => self.sweep(id, self.vector(&args[1..])),
            Op::InZone => self.in_zone(args[0] as usize, self.vector(&args[1..])),
            Op::Spawn => self.spawn(args[0], self.vector(&args[1..]), EntityId(args[4] as u32)),
            Op::PoseAt => self.pose_at(id, args[1]),
            Op::Embody => self.embody(id, args[1], self.vector(&args[2..])),
            Op::Despawn => self.despawn(id),
            Op::Place => self.place(id, self.vector(&args[1..])),
            Op::Slide => self.slide(id, self.vector(&args[1..])),
            Op::Send => self.send(id, args[1] as u16, 0).map(|_| 0.0),
            Op::After => self.after(id, args[1] as u16, args[2]),
            Op::SendArea => self.send_area(args),
            Op::Cancel => self.cancel(args[0] as u32),
            Op::Address => self.address(),
            Op::Emit => self.emit(args),
            Op::StartRound => self.request("startRound", request::START),
            Op::OpenLobby => self.request("openLobby", request::LOBBY),
            Op::Finish => self.finish_round(args[0] != 0.0),
            Op::Refuse => self.refuse(),
            Op::Command => self.bot_command(args[0] as u16),
            Op::Steer => self.steer(),
            Op::Yield => self.keep_result(),
            Op::FormerHas | Op::FormerAll | Op::FormerGet | Op::FormerDrop => self.former(op, id),
            #[cfg(feature = "rules")]
            Op::Route | Op::Flow => self.find_way(op, args),
            #[cfg(not(feature = "rules"))]
            Op::Route | Op::Flow => Err(CallError::Malformed),
            Op::Math | Op::Waive | Op::Push | Op::Pull | Op::Enter => Err(CallError::Malformed),
        }
    }

    #[inline]
    fn turn_page(&mut self, io: &mut Io) {
        let rest = &self.buffers.to_script[self.paged..];
        if !rest.is_empty() {
            let page = &rest[..rest.len().min(IO_LEN)];
            io[..page.len()].copy_from_slice(page);
            self.paged += page.len();
        }
    }

    #[inline]
    fn charge(&mut self, units: usize) {
        if !self.waived {
            self.units = self.units.saturating_add(units.try_into().unwrap_or(u32::MAX));
        }
    }

    /// A step's numbers follow from the public seed, the seat and the tick, so that its player
    /// can predict them and learns nothing of the room's own.
    fn random(&mut self) -> f64 {
        let bits = if self.role() == Role::Step {
            self.step_draws += 1;
            // Not the id: a replica does not know that of what it has just spawned.
            let stepping = self.world.get(self.subject);
            let seat =
                stepping.and_then(|entity| self.world.owner_of(entity)).map_or(0, |seat| seat.0);
            let born = stepping.map_or(0, |entity| entity.row.words[entity::BORN] as u16);
            let moment =
                u64::from(self.world.tick.0) << 32 | u64::from(born) << 16 | u64::from(seat);
            let key = (u128::from(moment) << 64 | u128::from(self.step_draws)).to_le_bytes();
            xxhash_rust::xxh64::xxh64(&key, self.world.room_word(room::STEP_SEED).into())
        } else {
            self.world.random_bits()
        };
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A finite vector within the world's limits, flat in a 2D game.
    fn vector(&self, axes: &[f64]) -> DVec3 {
        let limit = 2.0 * limits::COORDINATE;
        let axis = |at: usize| if axes[at].is_nan() { 0.0 } else { axes[at].clamp(-limit, limit) };
        DVec3::new(axis(0), axis(1), if self.world.schema.dimensions == 3 { axis(2) } else { 0.0 })
    }

    fn declared_kind(&self, number: f64) -> Result<KindId, CallError> {
        let kind = KindId(number as u16);
        let known = kind.is_declared() && kind.index() < self.world.schema.kinds.len();
        known.then_some(kind).ok_or(CallError::Malformed)
    }

    /// A living entity that this handler may change.
    #[inline]
    fn writable(&self, id: EntityId) -> Result<&Entity, CallError> {
        let entity = self.world.get(id).ok_or(CallError::Despawned)?;
        // A step writes what it spawns straight away, so the search is from the end.
        let spawned = || self.buffers.spawned.iter().rev().any(|spawned| *spawned == id);
        let allowed = self.role() != Role::Step || id == self.subject || spawned();
        allowed.then_some(entity).ok_or(CallError::NotSelf)
    }

    /// In a step, the id of the seat whose player predicts it.
    fn predictor(&self) -> Option<EntityId> {
        self.world.readable(self.subject).filter(|_| self.role() == Role::Step)?.owner()
    }

    fn rule_only(&self, call: &'static str) -> Result<(), CallError> {
        if self.role() == Role::Step { Err(CallError::NotInStep(call)) } else { Ok(()) }
    }

    /// The row that the script streamed.
    fn streamed(&self, layout: &Layout) -> Result<Rows, CallError> {
        Ok(Rows::parse(layout, &Span::whole(layout), &mut &self.buffers.from_script[..])?)
    }

    /// The code points of the text that the script streamed.
    fn streamed_text(&self) -> impl Iterator<Item = u32> {
        self.buffers.from_script.iter().skip(1).map(|point| Scalar::Char.store(*point))
    }
}

fn span(args: &Args) -> Span {
    let [word, words, list, lists] = [1, 2, 3, 4].map(|at| usize::from(args[at] as u16));
    Span { words: word..word + words, lists: list..list + lists }
}
