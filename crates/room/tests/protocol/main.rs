//! A host driven message by message, with handlers written in Rust against the engine's calls.

mod codec;
mod golden;
mod judging;
mod relay;
mod timeline;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tickroom_engine::{
    Context, IO_LEN, Invocation, Io, Op, Outcome, Runner, Schema, World, declare,
};
use tickroom_room::wire::{Baseline, Snapshot, Welcome};
use tickroom_room::{Epoch, Gate, HostConfig, Joiner, PeerId, PlayerId, Time};

const EPOCH: Epoch = Epoch(3);
const PAWN: f64 = 2.0;
const ROCK: f64 = 3.0;

/// The handlers' numbers, as `schema` lists them.
const STEP: u32 = 0;
const JOIN: u32 = 1;
const TICK: u32 = 2;
const COMMAND: u32 = 3;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A game with a field of every type.
fn schema() -> Arc<Schema> {
    let types = [
        "u8", "u16", "u32", "i8", "i16", "i32", "fix", "f32", "bit", "tick", "angle", "ref", "vec",
        "dir",
    ];
    let mut fields: serde_json::Map<_, _> =
        types.map(|name| (name.into(), json!({ "type": name }))).into_iter().collect();
    let list = |of| json!({ "type": "list", "max": 400, "of": of });
    let text = json!({ "type": "text", "max": 12 });
    fields.insert("oneOf".into(), json!({ "type": "oneOf", "values": ["a", "b", "c"] }));
    fields.insert("numbers".into(), list(json!({ "type": "i32" })));
    fields.insert("grid".into(), list(list(json!({ "type": "f32" }))));
    fields.insert("names".into(), json!({ "type": "map", "max": 9, "of": text }));
    let input = json!({ "x": { "type": "held" }, "jump": { "type": "press" }, "slot": { "type": "u8", "init": 1 } });
    let described = json!({
        "declarations": {
            "seats": 3,
            "kinds": { "pawn": { "player": true, "input": input, "fields": fields }, "rock": { "fields": fields } },
            "options": { "secret": text },
            "commands": { "say": { "text": text, "way": { "type": "dir" } } },
            "effects": { "boom": { "size": { "type": "u8" } } },
        },
        "handlers": [["steps", "pawn"], ["rules", "join"], ["rules", "tick"], ["rules", "commands", "say"]],
    });
    Arc::new(declare(&described.to_string(), None).unwrap().schema)
}

/// A game with no rules.
fn relay_schema(declarations: serde_json::Value) -> Arc<Schema> {
    let described = json!({ "declarations": declarations, "handlers": [], "hasRules": false });
    Arc::new(declare(&described.to_string(), None).unwrap().schema)
}

fn no_rules() -> Box<dyn Runner> {
    Box::new(Script(|_: Invocation, _: &mut Calls| unreachable!("the game has no handlers")))
}

/// What a handler has to work with.
struct Calls<'a, 'w> {
    context: &'a mut Context<'w>,
    io: Io,
}

impl Calls<'_, '_> {
    fn call(&mut self, op: Op, given: &[f64]) -> f64 {
        let mut args = [0.0; 9];
        args[..given.len()].copy_from_slice(given);
        self.context.call(op as u32, &args, &mut self.io)
    }

    fn push(&mut self, stream: &[f64]) {
        for page in stream.chunks(IO_LEN) {
            self.io[..page.len()].copy_from_slice(page);
            self.call(Op::Push, &[page.len() as f64]);
        }
    }
}

/// Gives each joiner a pawn, and leaves the other handlers to a closure.
struct Script<F>(F);

impl<F: FnMut(Invocation, &mut Calls)> Runner for Script<F> {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let mut calls = Calls { context, io: [0.0; IO_LEN] };
        calls.context.begin(&mut calls.io);
        if invocation.handler == JOIN {
            calls.call(Op::Embody, &[invocation.subject.into(), PAWN, 1.0, 2.0]);
        } else {
            self.0(invocation, &mut calls);
        }
        Outcome::default()
    }
}

/// A host with its one gate.
struct Host {
    host: tickroom_room::Host,
    gate: Gate,
}

impl Deref for Host {
    type Target = tickroom_room::Host;

    fn deref(&self) -> &Self::Target {
        &self.host
    }
}

impl DerefMut for Host {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.host
    }
}

/// Tick `n` is due at `n * 50` ms.
fn host(script: impl FnMut(Invocation, &mut Calls) + 'static) -> Host {
    let config = HostConfig {
        room: "den".into(),
        seed: [9; 32],
        epoch: EPOCH,
        first_tick_at: Time::from_ms(50),
        durable: false,
    };
    Host {
        host: tickroom_room::Host::new(schema(), Box::new(Script(script)), config),
        gate: Gate::new(schema()),
    }
}

fn tick(host: &mut Host) {
    let now = next_tick_at(host);
    host.handle_tick(now);
    host.gate.handle_bulletin(host.host.bulletin());
}

fn next_tick_at(host: &Host) -> Time {
    Time::from_ms(50 * i64::from(host.world().tick().next().0))
}

/// A peer that decodes what it is sent.
struct Reader {
    peer: PeerId,
    welcome: Welcome,
    baseline: Baseline,
    world: World,
}

impl Reader {
    fn join(host: &mut Host, player: u8, watch: bool) -> Reader {
        let joiner = Joiner {
            player: PlayerId([player; 16]),
            name: "Ada".into(),
            watch,
            options: Vec::new(),
            resume: None,
        };
        let admission = host.handle_join(Time(0), joiner).unwrap();
        let peer = admission.peer;
        host.gate.admit(admission);
        let schema = host.world().schema().clone();
        let welcome = Welcome::decode(&schema, &transmit(host, peer)).unwrap();
        Reader { peer, welcome, baseline: Baseline::default(), world: World::empty(schema) }
    }

    fn read(&mut self, host: &mut Host) -> Snapshot {
        self.decode(&transmit(host, self.peer))
    }

    fn decode(&mut self, bytes: &[u8]) -> Snapshot {
        self.baseline.read(bytes, self.welcome.seat, &mut self.world).unwrap()
    }
}

fn transmit(host: &mut Host, peer: PeerId) -> Vec<u8> {
    let mut bytes = Vec::new();
    assert!(host.gate.poll_transmit(Time(0), peer, &mut bytes));
    bytes
}
