//! Decoders are fed damaged copies of real data. They may refuse one, or accept it and go on
//! working, but never panic. `TICKROOM_FUZZ=100` tries a hundred times as many.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tickroom_engine::{Edit, Effect, Entity, EntityId, KindId, Schema, Tick, Verdict, declare};
use tickroom_room::wire::{Hello, Welcome};
use tickroom_room::{Gate, Host, Joiner, PlayerId, Replica, Standing, Time, View};
use tickroom_sim::{Conditions, Sim};

use crate::saves::{GOLDEN, restore, sealed, unsealed};
use crate::{CHURN, PLAINS, WALK};

/// `case` says whether its input was accepted. Some must be and some not, or little was tried.
fn fuzz(cases: u64, case: impl Fn(&mut ChaCha8Rng) -> bool) {
    let times = std::env::var("TICKROOM_FUZZ").map_or(1, |times| times.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..cases * times {
        let outcome = catch_unwind(AssertUnwindSafe(|| case(&mut ChaCha8Rng::seed_from_u64(seed))));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed} fails")));
    }
    assert!(0 < accepted && accepted < cases * times, "{accepted} were accepted");
}

fn mutate(bytes: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    for _ in 0..random.random_range(1..3) {
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..8) {
            0 if at > 0 => drop(bytes.remove(at)),
            1 => bytes.insert(at, random.random()),
            // The largest number that fits 32 bits, as saves and schemas write it.
            2 => drop(bytes.splice(at..=at, [255, 255, 255, 255, 15])),
            3 => bytes[at] = random.random_range(0..4),
            4 => bytes[at] = random.random(),
            _ => bytes[at] ^= 1 << random.random_range(0..8),
        }
    }
}

/// Seats a player, runs some ticks, and returns what the player was sent.
fn play(host: &mut Host, ticks: i64) -> Vec<Vec<u8>> {
    let player = host.players().next().unwrap_or(PlayerId([1; 16]));
    let joiner = Joiner { player, name: "Ada".into(), watch: false, options: vec![], resume: None };
    let mut gate = Gate::new(host.world().schema().clone());
    gate.handle_bulletin(&host.first_bulletin());
    let admission = host.handle_join(Time(0), joiner).ok();
    let peer = admission.as_ref().map(|admission| admission.peer);
    admission.into_iter().for_each(|admission| gate.admit(admission));
    let mut messages = Vec::new();
    for now in (0..ticks).map(|tick| Time::from_ms(50 * tick)) {
        let mut message = Vec::new();
        if peer.is_some_and(|peer| gate.poll_transmit(now, peer, &mut message)) {
            messages.push(message);
        }
        host.handle_tick(now);
        gate.handle_bulletin(host.bulletin());
    }
    messages
}

struct Blind;

impl View for Blind {
    fn enter(&mut self, _: &Entity) {}
    fn leave(&mut self, _: EntityId) {}
    fn values(&mut self, _: EntityId, _: &[f64]) {}
    fn edit(&mut self, _: EntityId, _: KindId, _: &Edit) {}
    fn effect(&mut self, _: Tick, _: &Effect, _: Standing) {}
    fn reply_lost(&mut self, _: u32) {}
    fn reply(&mut self, _: u32, _: &Verdict) {}
}

/// Returns whether the replica read every snapshot.
fn replay(schema: Arc<Schema>, messages: &[Vec<u8>]) -> bool {
    let controls = vec![1.0; schema.input.words.len()];
    let mut replica = Replica::new(schema, Some(CHURN.runner()), Hello::default(), Time(0));
    for (tick, message) in (0..).zip(messages) {
        let now = Time::from_ms(50 * tick);
        while replica.poll_transmit(&mut Vec::new()) {}
        replica.handle_message(now, message);
        replica.set_input(now, &controls);
        replica.update(now + Time::from_ms(25), &mut Blind);
    }
    replica.update(Time::from_ms(2000), &mut Blind);
    replica.stats().snapshots + 1 == messages.len() as u64
}

#[test]
fn saves() {
    fuzz(600, |random| {
        let mut body = unsealed(GOLDEN);
        mutate(&mut body, random);
        let build = if random.random_ratio(1, 8) { &WALK } else { &CHURN };
        let Ok(mut host) = restore(build, &sealed(&body)) else { return false };
        play(&mut host, 4);
        restore(build, &host.save().to_bytes()).expect("a room's own save opens");
        true
    });
}

#[test]
fn messages_from_a_host() {
    let messages = play(&mut restore(&CHURN, GOLDEN).unwrap(), 10);
    assert!(replay(CHURN.schema.clone(), &messages));
    fuzz(200, |random| {
        let (mut messages, at) = (messages.clone(), random.random_range(0..messages.len()));
        mutate(&mut messages[at], random);
        replay(CHURN.schema.clone(), &messages)
    });
}

#[test]
fn picked_records_from_a_host() {
    let mut sim = Sim::new(&PLAINS, 1);
    let ada = sim.join(Conditions::round_trip(0));
    sim.client(ada).received = Some(Vec::new());
    sim.run_ms(100);
    sim.command(ada, "sow", &[15.0, 0.0, 1.0, 6.0, 5.0]);
    sim.command(ada, "set", &[1.0, 0.0]);
    sim.run_ms(700);
    let messages = sim.client(ada).received.take().unwrap();
    assert!(replay(PLAINS.schema.clone(), &messages));
    fuzz(300, |random| {
        let (mut messages, at) = (messages.clone(), random.random_range(0..messages.len()));
        mutate(&mut messages[at], random);
        replay(PLAINS.schema.clone(), &messages)
    });
}

#[test]
fn a_welcome_far_ahead_of_the_snapshots_is_not_predicted_up_to() {
    let mut messages = play(&mut restore(&CHURN, GOLDEN).unwrap(), 4);
    let welcome = Welcome::decode(&CHURN.schema, &std::mem::take(&mut messages[0])).unwrap();
    Welcome { next_tick: Tick(u32::MAX), ..welcome }.encode(&mut messages[0]);
    assert!(replay(CHURN.schema.clone(), &messages));
}

#[test]
fn schemas() {
    let messages = play(&mut restore(&CHURN, GOLDEN).unwrap(), 4);
    let bytes = CHURN.schema.to_bytes();
    fuzz(400, |random| {
        let mut bytes = bytes.clone();
        mutate(&mut bytes, random);
        Schema::from_bytes(&bytes).is_ok_and(|schema| replay(Arc::new(schema), &messages))
    });
}

/// The JSON pointer of every value in a tree.
fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, child)| (key.clone(), child));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (key, child) in members.chain(items.map(|(at, item)| (at.to_string(), item))) {
        pointers(child, format!("{own}/{key}"), all);
    }
    all.push(own);
}

#[test]
fn declarations_and_maps() {
    let card = json!({ "type": "struct", "init": { "rank": 2 }, "fields": {
        "rank": { "type": "u8" }, "suit": { "type": "oneOf", "values": ["a", "b"], "init": "b" },
        "way": { "type": "dir", "init": [3, 4] }, "note": { "type": "text", "max": 4, "init": "hi" },
    } });
    let game = json!({
        "declarations": {
            "seats": 4, "tickRate": 30, "precision": 0.01, "teams": ["x", "y"], "tune": { "speed": 1 },
            "view": { "radius": 9, "bytesPerSecond": 5000 }, "holdSeconds": 5, "lifetime": "persistent", "bots": { "keep": 2, "names": ["Bo"] },
            "rounds": { "seconds": 5, "breakSeconds": 1, "start": "auto" },
            "kinds": { "hero": {
                "player": true, "seen": "near", "body": { "box": [1, 2] }, "input": { "x": { "type": "held" } },
                "fields": { "points": { "type": "fix", "score": true, "smooth": true } },
            } },
            "shared": { "bag": { "type": "map", "max": 2, "of": card, "init": { "k": { "rank": 1 } } } },
            "seat": { "hand": { "type": "list", "max": 3, "of": card, "init": [{}] } },
            "options": { "card": card }, "events": { "ring": { "by": { "type": "ref" } } },
            "commands": { "play": {} },
        },
        "handlers": [["steps", "hero"], ["rules", "on", "ring"], ["rules", "kinds", "hero", "commands", "play"]],
        "map": serde_json::from_str::<Value>(include_str!("games/churn/map.json")).unwrap(),
    });
    let oddities = json!([null, true, -1, 0, 0.5, 70000, 1e300, "", "$x", "list", [], {}, [[]]]);
    fuzz(1500, |random| {
        let mut game = game.clone();
        for _ in 0..random.random_range(1..3) {
            let mut all = Vec::new();
            pointers(&game, String::new(), &mut all);
            let graft = game.pointer(all.choose(random).unwrap()).unwrap().clone();
            let oddity = oddities.as_array().unwrap().choose(random).unwrap().clone();
            *game.pointer_mut(all.choose(random).unwrap()).unwrap() =
                if random.random() { graft } else { oddity };
        }
        let declared = declare(&game.to_string(), Some(&game["map"].to_string()));
        let Ok(declared) = declared else { return false };
        Schema::from_bytes(&declared.schema.to_bytes()).expect("a declared schema is sound");
        true
    });
}
