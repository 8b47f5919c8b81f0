//! Seeded random players who join, leave and lag, on a host that is restarted now and then.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::columns::{claim, room};
use tickroom_engine::{Cause, Entity, Fault, Rows, Scalar, Schema, World};
use tickroom_room::replay::{Replay, ReplayError};
use tickroom_room::wire::{Hello, encode_options};
use tickroom_room::{Status, Time};
use tickroom_rules::Build;

use super::Trial;
use crate::whims::any_row;
use crate::{Conditions, Sim, Who};

/// How many hosts a room has in turn.
const LIVES: u32 = 4;
const USUAL_PLAYERS: usize = 5;
/// How long a room may stand still before a new one is opened.
const STUCK: Time = Time::from_ms(15_000);
/// Each of these is slow, and more would say nothing new.
const MOST_THROWS: usize = 20_000;
const MOST_STOPS: usize = 40;

/// The mean seconds between one player's doings.
const TURN: f64 = 0.4;
const COMMAND: f64 = 0.3;
const STALL: f64 = 20.0;
const DROP: f64 = 120.0;
const LEAVE: f64 = 150.0;
const VANISH: f64 = 400.0;
/// And between two arrivals, in a room that is not full.
const ARRIVAL: f64 = 8.0;

struct Party<'b> {
    sim: Sim<'b>,
    schema: &'b Schema,
    players: Vec<Who>,
    /// How many of them there are to be.
    size: usize,
    arrivals: u32,
    random: ChaCha8Rng,
}

enum End {
    /// It is time for a restart, or all ticks have run.
    Due,
    /// The room has had its one round, or nobody can get in.
    Stuck,
    Broken,
}

/// Hands over the tape of each host's life.
pub(super) fn play(
    build: &Build,
    seed: u64,
    ticks: u32,
    mut taped: impl FnMut(Replay),
) -> Result<Trial, ReplayError> {
    let (mut trial, mut faults) = (Trial::default(), Faults::default());
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut party = Party::new(build, &mut random);
    loop {
        let due = (u64::from(ticks) * u64::from(trial.restarts + 1) / u64::from(LIVES)) as u32;
        // Every other life leaves seats for the game's bots.
        party.size = if trial.restarts % 2 == 0 { USUAL_PLAYERS } else { 2 };
        let end = party.live(due - trial.ticks, &mut faults);
        let tape = party.sim.host.replay().expect("it is taped whole");
        let length = tape.last.since(tape.first);
        trial.ticks += length;
        trial.players += std::mem::take(&mut party.arrivals);
        trial.rounds += std::mem::take(&mut party.sim.rounds_ended);
        taped(tape);
        match end {
            End::Stuck if length > 1 => party = Party::new(build, &mut random),
            End::Due if trial.restarts + 1 < LIVES => {
                party.sim.restart(build, &party.sim.save())?;
                trial.restarts += 1;
            }
            _ => return Ok(trial),
        }
    }
}

#[derive(Default)]
struct Faults {
    throws: usize,
    stops: usize,
}

impl<'b> Party<'b> {
    fn new(build: &'b Build, seeds: &mut ChaCha8Rng) -> Party<'b> {
        let (mut sim, random) = (Sim::new(build, seeds.random()), ChaCha8Rng::from_rng(seeds));
        sim.predicts = false;
        Party { sim, schema: &build.schema, players: Vec::new(), size: 0, arrivals: 0, random }
    }

    /// Plays at most this many ticks on one host.
    fn live(&mut self, ticks: u32, faults: &mut Faults) -> End {
        self.sim.host.tape_whole();
        let (end, mut moved_at) = (self.sim.host.world().tick().after(ticks), self.sim.now);
        while self.sim.host.world().tick() < end {
            self.act();
            for Fault { cause, .. } in self.sim.faults.drain(..) {
                let is_throw = matches!(cause, Cause::Thrown(_));
                *if is_throw { &mut faults.throws } else { &mut faults.stops } += 1;
            }
            let (host, now) = (&self.sim.host, self.sim.now);
            if host.has_failed() || faults.throws > MOST_THROWS || faults.stops > MOST_STOPS {
                return End::Broken;
            }
            let is_done =
                host.world().is_round_over() && host.world().room_word(room::ENDS_AT) == 0;
            if !is_done && !host.is_paused() {
                moved_at = now;
            } else if now - moved_at > STUCK && host.world().tick() < end {
                return End::Stuck;
            }
        }
        End::Due
    }

    /// For one tick's time.
    fn act(&mut self) {
        let Party { sim, players, schema, size, .. } = self;
        players.retain(|who| {
            let is_gone = matches!(sim.replica(*who).status(), Status::Closed(_));
            if is_gone {
                sim.cut(*who);
            }
            !is_gone
        });
        let least = usize::from(schema.rounds.min_players).max(1);
        let most = (*size).max(least + 1).min(schema.open_seats().into());
        let wait = if players.len() < least { ARRIVAL / 8.0 / least as f64 } else { ARRIVAL };
        if players.len() < most && self.once_in(wait) {
            self.arrive();
        }
        for who in self.players.clone() {
            self.play_as(who);
        }
        let sim = &mut self.sim;
        sim.run_until(sim.now + Time::of_ticks(1, self.schema.tick_rate));
        sim.logs.clear();
        sim.for_agents.clear();
    }

    fn once_in(&mut self, seconds: f64) -> bool {
        self.random.random_bool((1.0 / (seconds * f64::from(self.schema.tick_rate))).min(1.0))
    }

    fn arrive(&mut self) {
        let Party { sim, schema, random, .. } = self;
        let link = Conditions::round_trip(random.random_range(10..300))
            .jitter(random.random_range(0..40))
            .loss(if random.random_bool(0.3) { 0.02 } else { 0.0 });
        let options = encode_options(schema, &any_row(&schema.options, &[], &[], random));
        let who = sim.join_as(Hello { token: random.random(), options, ..Hello::default() }, link);
        // Drawing more often would only take longer.
        sim.client(who).slow_frame = Some(Time::of_ticks(1, schema.tick_rate));
        self.players.push(who);
        self.arrivals += 1;
    }

    fn play_as(&mut self, who: Who) {
        let screen = &mut self.sim.client(who).screen;
        screen.effects.clear();
        screen.replies.clear();
        if self.once_in(TURN) {
            self.steer(who);
        }
        // In an action game a command is often one that gives up the round, so most rounds get none.
        let world = self.sim.host.world();
        let is_left_alone = world.is_round_under_way() && world.room_word(room::NUMBER) % 3 != 1;
        let may_command = self.schema.is_turn_based() || !is_left_alone;
        if may_command && !self.schema.commands.is_empty() && self.once_in(COMMAND) {
            self.command(who);
        }
        if self.once_in(STALL) {
            self.sim.stall(who, self.random.random_range(100..2500));
        }
        if self.once_in(DROP) {
            self.sim.drop_link(who);
        }
        if self.once_in(LEAVE) {
            self.sim.leave(who);
        } else if self.once_in(VANISH) {
            self.sim.cut(who);
            self.players.retain(|other| *other != who);
        }
    }

    fn steer(&mut self, who: Who) {
        let (layout, now) = (&self.schema.input, self.sim.now);
        let (input, mut values) = (any_row(layout, &[], &[], &mut self.random), Vec::new());
        input.stream_row(layout, &mut values);
        let replica = &mut self.sim.client(who).replica;
        let body = replica.seat().and_then(|seat| replica.world().body(seat));
        if let (Some(first), Some(body)) = (self.schema.claim.map(usize::from), body) {
            let from = body.pos().to_array();
            values[first + claim::POS..].iter_mut().zip(from).for_each(|(to, from)| *to += from);
        }
        replica.set_input(now, &values);
        let momentary =
            values.iter_mut().zip(&layout.words).filter(|it| it.1.scalar.is_momentary());
        momentary.for_each(|(value, _)| *value = 0.0);
        replica.set_input(now, &values);
    }

    fn command(&mut self, who: Who) {
        let replica = &mut self.sim.client(who).replica;
        let Some(seat) = replica.seat() else { return };
        let (world, mut seen) = (replica.world(), Vec::new());
        for own in [world.seat(seat), world.body(seat)].into_iter().flatten() {
            whole_numbers(world, own, &mut seen);
        }
        let things = world.entities().filter(|entity| entity.kind.is_declared());
        let ids = Vec::from_iter(things.map(|entity| f64::from(entity.id.0)));
        let at = self.random.random_range(0..self.schema.commands.len());
        let args = any_row(&self.schema.commands[at].layout, &seen, &ids, &mut self.random);
        replica.command(at as u16, &args);
    }
}

/// Those in an entity's declared fields and lists.
fn whole_numbers(world: &World, entity: &Entity, out: &mut Vec<f64>) {
    let (layout, Rows { words, lists, .. }) = (world.layout(entity.kind), &entity.row);
    let items = layout.lists.iter().zip(lists);
    let items = items.flat_map(|(list, items)| list.item.words.iter().cycle().zip(&items.words));
    for (column, word) in layout.words.iter().zip(words).chain(items) {
        let is_whole = matches!(column.scalar, Scalar::U8 | Scalar::U16 | Scalar::I8 | Scalar::I16);
        if is_whole && !column.name.starts_with('$') {
            out.push(column.scalar.load(*word));
        }
    }
}
