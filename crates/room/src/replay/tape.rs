//! The records of a run of ticks, as bits. Input is written as changes, so a tick in which nobody
//! does anything new takes none.

use tickroom_engine::{
    Layout, Record, Rows, Scalar, Schema, Seat, Simulation, Tick, Timing, limits,
};

use super::{Replay, Start};
use crate::wire::{self, Malformed, Reader, Writer};

/// A stick that has moved by less than half of this many steps is written as the difference.
const NUDGES: i32 = 16;

#[derive(Clone, Copy)]
enum Sort {
    Command,
    Join,
    Other,
}

/// The seats that have input, in order, each with the last that it gave.
#[derive(Clone, Debug, Default)]
struct Inputs(Vec<Record>);

/// What an `Input` record holds besides the controls.
type Stance = (u8, Timing);

fn parts(record: &Record) -> Option<(Seat, Stance, &Rows)> {
    let Record::Input { seat, placement, input, timing } = record else { return None };
    Some((*seat, (*placement, *timing), input))
}

impl Inputs {
    fn find(&self, seat: Seat) -> Result<usize, usize> {
        self.0.binary_search_by_key(&Some(seat), |record| parts(record).map(|parts| parts.0))
    }

    fn stance(&self, seat: Seat) -> Option<Stance> {
        Some(parts(&self.0[self.find(seat).ok()?])?.1)
    }

    fn set_stance(&mut self, layout: &Layout, seat: Seat, stance: Option<Stance>) {
        let at = self.find(seat);
        let former = at.ok().map(|at| self.0.remove(at));
        if let Some((placement, timing)) = stance {
            let input = former.as_ref().and_then(parts).map_or(layout.init(), |it| it.2.clone());
            self.0.insert(
                at.unwrap_or_else(|at| at),
                Record::Input { seat, placement, input, timing },
            );
        }
    }

    fn controls(&mut self) -> impl Iterator<Item = &mut Vec<u32>> {
        self.0.iter_mut().filter_map(|record| match record {
            Record::Input { input, .. } => Some(&mut input.words),
            _ => None,
        })
    }

    fn release(&mut self, layout: &Layout) {
        for (word, column) in self.controls().flat_map(|words| words.iter_mut().zip(&layout.words))
        {
            if column.scalar.is_momentary() {
                *word = 0;
            }
        }
    }
}

#[derive(Debug)]
pub struct Tape {
    start: Start,
    first: Tick,
    bits: Writer,
    inputs: Inputs,
    /// The ticks since the last that was written.
    quiet: u32,
}

impl Tape {
    /// For a simulation that has just been made with this seed.
    pub fn from_seed(simulation: &mut Simulation, seed: [u8; 32]) -> Tape {
        Tape::new(simulation, Start::Seed(seed))
    }

    /// Call it between two ticks.
    pub fn from_now(simulation: &mut Simulation) -> Tape {
        let save = simulation.save(Vec::new()).concat();
        Tape::new(simulation, Start::Save(save))
    }

    fn new(simulation: &mut Simulation, start: Start) -> Tape {
        simulation.keep_queued(true);
        let first = simulation.world().tick();
        Tape { start, first, bits: Writer::default(), inputs: Inputs::default(), quiet: 0 }
    }

    /// The bytes of its records.
    pub fn length(&self) -> usize {
        self.bits.position() / 8
    }

    /// Takes the tick that has just run: what was queued for it, and its inputs by rising seat.
    pub fn add(&mut self, schema: &Schema, queued: &[Record], inputs: &[Record]) {
        self.inputs.release(&schema.input);
        if queued.is_empty() && self.inputs.0 == inputs {
            self.quiet += 1;
            return;
        }
        let out = &mut self.bits;
        out.flag(true);
        out.uint(std::mem::take(&mut self.quiet), 0);
        out.uint(queued.len() as u32, 0);
        queued.iter().for_each(|record| write_record(out, schema, record));

        let given = || inputs.iter().filter_map(parts);
        let is_gone = |seat: &Seat| {
            inputs.binary_search_by_key(&Some(*seat), |it| parts(it).map(|it| it.0)).is_err()
        };
        let gone = self.inputs.0.iter().filter_map(parts).map(|it| it.0).filter(is_gone);
        let new = given().filter(|(seat, stance, _)| self.inputs.stance(*seat) != Some(*stance));
        let changes: Vec<_> =
            gone.map(|seat| (seat, None)).chain(new.map(|it| (it.0, Some(it.1)))).collect();
        out.uint(changes.len() as u32, 0);
        for (seat, stance) in changes {
            out.uint(seat.0.into(), 3);
            out.flag(stance.is_some());
            if let Some((placement, timing)) = stance {
                out.uint(placement.into(), 0);
                out.uint(timing.late_by.into(), 0);
                out.uint(timing.rewind.into(), 4);
            }
            self.inputs.set_stance(&schema.input, seat, stance);
        }

        for (old, (.., new)) in self.inputs.controls().zip(given()) {
            if out.flag(*old != new.words) {
                for ((old, new), column) in old.iter_mut().zip(&new.words).zip(&schema.input.words)
                {
                    write_control(out, column.scalar, std::mem::replace(old, *new), *new);
                }
            }
        }
    }

    /// All that it has so far, which leads to `simulation` as that is now.
    pub fn replay(&self, simulation: &Simulation) -> Replay {
        let (mut bits, mut records, world) = (self.bits.clone(), Vec::new(), simulation.world());
        bits.flag(false);
        bits.finish(&mut records);
        Replay {
            build: [0; 8],
            tick_rate: world.schema().tick_rate,
            is_solo: simulation.is_solo(),
            is_durable: simulation.awaits_storage(),
            failure: None,
            start: self.start.clone(),
            first: self.first,
            last: world.tick(),
            hash: world.hash(),
            records,
            pointer: Vec::new(),
        }
    }
}

/// Reads a tape a tick at a time. It gives only rows that fit the schema, whatever the bytes are.
#[derive(Clone, Debug)]
pub(super) struct Playhead {
    bytes: Vec<u8>,
    position: usize,
    inputs: Inputs,
    /// The ticks before the next that has anything, if there is one.
    quiet: Option<u32>,
}

impl Playhead {
    pub fn new(bytes: Vec<u8>) -> Result<Playhead, Malformed> {
        let mut from = Reader::new(&bytes);
        let quiet = read_gap(&mut from)?;
        Ok(Playhead { position: from.position(), bytes, inputs: Inputs::default(), quiet })
    }

    pub fn has_more(&self) -> bool {
        self.quiet.is_some()
    }

    /// Gives `queue` the next tick's records but for its inputs, which it returns.
    pub fn next<E: From<Malformed>>(
        &mut self,
        schema: &Schema,
        mut queue: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<&[Record], E> {
        self.inputs.release(&schema.input);
        if self.quiet != Some(0) {
            self.quiet = self.quiet.map(|quiet| quiet - 1);
            return Ok(&self.inputs.0);
        }
        let mut from = Reader::at(&self.bytes, self.position);
        for _ in 0..from.count(0, usize::MAX)? {
            // Rows take far more memory than bits, so they may be no longer than a message can be.
            let end = from.position() / 8 + wire::MAX_CLIENT_MESSAGE;
            let mut short = Reader::at(&self.bytes[..end.min(self.bytes.len())], from.position());
            queue(match short.index(0, 3)? {
                sort if sort == Sort::Other as usize => {
                    short = Reader::at(&self.bytes, short.position());
                    read_other(&mut short, schema)?
                }
                sort => read_request(&mut short, schema, sort == Sort::Join as usize)?,
            })?;
            from = Reader::at(&self.bytes, short.position());
        }
        for _ in 0..from.count(0, limits::SEATS.into())? {
            let seat = read_seat(&mut from, schema)?;
            let stance = from.optional(|from| {
                let (placement, late_by) = (from.index(0, 256)? as u8, from.index(0, 256)? as u8);
                Ok((placement, Timing { late_by, rewind: from.index(4, 1 << 16)? as u16 }))
            })?;
            self.inputs.set_stance(&schema.input, seat, stance);
        }
        for words in self.inputs.controls() {
            if from.flag()? {
                for (word, column) in words.iter_mut().zip(&schema.input.words) {
                    *word = read_control(&mut from, column.scalar, *word)?;
                }
                schema.input.holds(words).then_some(()).ok_or(Malformed)?;
            }
        }
        self.quiet = read_gap(&mut from)?;
        self.position = from.position();
        Ok(&self.inputs.0)
    }
}

fn read_gap(from: &mut Reader) -> Result<Option<u32>, Malformed> {
    let gap = from.optional(|from| from.uint(0))?;
    if gap.is_none() { from.finish().map(|()| None) } else { Ok(gap) }
}

fn read_seat(from: &mut Reader, schema: &Schema) -> Result<Seat, Malformed> {
    Ok(Seat(from.index(3, schema.seats.into())? as u16))
}

/// A command's ticket only finds its sender, so it is left out.
fn write_record(out: &mut Writer, schema: &Schema, record: &Record) {
    match record {
        Record::Command { seat, command, args, .. } => {
            out.uint(Sort::Command as u32, 0);
            out.uint(seat.0.into(), 3);
            out.uint((*command).into(), 1);
            wire::write_row(out, &schema.commands[usize::from(*command)].layout, args, 0);
        }
        Record::Join { seat, name, options } => {
            out.uint(Sort::Join as u32, 0);
            out.uint(seat.0.into(), 3);
            out.sized_bytes(name.as_bytes());
            wire::write_row(out, &schema.options, options, 0);
        }
        other => {
            out.uint(Sort::Other as u32, 0);
            out.sized_bytes(&postcard::to_allocvec(other).expect("it has only sized collections"));
        }
    }
}

fn read_request(from: &mut Reader, schema: &Schema, is_join: bool) -> Result<Record, Malformed> {
    let seat = read_seat(from, schema)?;
    if is_join {
        let name = Some(from.text()?).filter(|name| wire::is_player_name(name)).ok_or(Malformed)?;
        return Ok(Record::Join { seat, name, options: wire::read_row(from, &schema.options)? });
    }
    let command = from.index(1, schema.commands.len())?;
    let args = wire::read_row(from, &schema.commands[command].layout)?;
    Ok(Record::Command { seat, ticket: 0, command: command as u16, args })
}

fn read_other(from: &mut Reader, schema: &Schema) -> Result<Record, Malformed> {
    let record = postcard::from_bytes(&from.sized_bytes()?).map_err(|_| Malformed)?;
    let fits = match &record {
        Record::Join { .. } | Record::Command { .. } | Record::Input { .. } => false,
        Record::Leave { seat }
        | Record::Away { seat, .. }
        | Record::Abandon { seat }
        | Record::Saved { seat, .. }
        | Record::Rename { seat, .. }
        | Record::Team { seat, .. } => seat.0 < schema.seats,
        Record::Late { seat, input, .. } => seat.0 < schema.seats && schema.input.holds(input),
        Record::Agent { seat, name, .. } => {
            seat.0 < schema.seats && (name.is_empty() || wire::is_player_name(name))
        }
        Record::Intent { seat, .. } => seat.0 < schema.seats,
        Record::Stored { .. } | Record::Answer { .. } => true,
        Record::Venue(_) | Record::Begin { .. } => schema.matching.is_some(),
    };
    fits.then_some(record).ok_or(Malformed)
}

fn write_control(out: &mut Writer, scalar: Scalar, old: u32, new: u32) {
    let nudge = new.wrapping_sub(old) as i32;
    match scalar {
        Scalar::Bit | Scalar::Press | Scalar::Pulse => wire::write_word(out, scalar, new),
        Scalar::Held if out.flag(!(-NUDGES / 2..NUDGES / 2).contains(&nudge)) => {
            wire::write_word(out, scalar, new);
        }
        _ if !out.flag(new != old) => {}
        Scalar::Held => out.bits((nudge + NUDGES / 2) as u64, NUDGES.ilog2()),
        _ => wire::write_difference(out, scalar, old, new),
    }
}

fn read_control(from: &mut Reader, scalar: Scalar, old: u32) -> Result<u32, Malformed> {
    match scalar {
        Scalar::Bit | Scalar::Press | Scalar::Pulse => wire::read_word(from, scalar),
        Scalar::Held if from.flag()? => wire::read_word(from, scalar),
        _ if !from.flag()? => Ok(old),
        Scalar::Held => Ok(old.wrapping_add_signed(from.bits(NUDGES.ilog2())? as i32 - NUDGES / 2)),
        _ => wire::read_difference(from, scalar, old),
    }
}
