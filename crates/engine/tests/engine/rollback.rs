//! Handlers that make random engine calls and are then undone must leave no trace.

use std::sync::Arc;

use serde_json::json;
use tickroom_engine::{
    Context, IO_LEN, Invocation, KindId, Op, Outcome, Runner, Schema, Simulation, declare,
};

use crate::Dice;

const CRATE: f64 = 2.0;
/// The first column after the engine's own.
const WEIGHT: f64 = 9.0;

/// The room's `tick` is handler 0, and the event that it sends to the room runs handler 1.
fn schema() -> Arc<Schema> {
    let list = |of| json!({ "type": "list", "max": 6, "of": of });
    let fields =
        json!({ "weight": { "type": "u8" }, "shelves": list(list(json!({ "type": "u8" }))) });
    let described = json!({
        "declarations": {
            "seats": 1,
            "rounds": {},
            "kinds": { "crate": { "body": { "circle": 0.5 }, "fields": fields } },
            "events": { "attempt": {}, "idle": {} },
            "effects": { "flash": {} },
        },
        "handlers": [["rules", "tick"], ["rules", "on", "attempt"]],
    });
    let map = r#"{ "boxes": [{ "at": [0, 0], "size": [4, 4] }] }"#;
    Arc::new(declare(&described.to_string(), Some(map)).unwrap().schema)
}

/// Its `tick` makes calls that stay. Its event always throws, if `meddles` after more calls.
struct Meddler {
    meddles: bool,
}

impl Runner for Meddler {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let is_attempt = invocation.handler == 1;
        let mut dice = Dice::new(u64::from(invocation.tick * 2 + invocation.handler), 2);
        let mut script = Script { context, io: [0.0; IO_LEN] };
        if !is_attempt || self.meddles {
            (0..40).for_each(|_| script.meddle(&mut dice));
        }
        if !is_attempt {
            script.call(Op::Send, &[1.0, 0.0]);
        }
        Outcome { broke: false, units: 0, thrown: is_attempt.then(String::new) }
    }
}

struct Script<'s, 'w> {
    context: &'s mut Context<'w>,
    io: [f64; IO_LEN],
}

impl Script<'_, '_> {
    fn call(&mut self, op: Op, given: &[f64]) -> f64 {
        let mut args = [0.0; 9];
        args[..given.len()].copy_from_slice(given);
        self.context.call(op as u32, &args, &mut self.io)
    }

    fn push(&mut self, values: &[f64]) {
        self.io[..values.len()].copy_from_slice(values);
        self.call(Op::Push, &[values.len() as f64]);
    }

    /// Its target comes from the index, so an index that is not restored changes later state.
    fn meddle(&mut self, dice: &mut Dice) {
        let [x, y, _] = dice.vector(-20.0, 20.0).to_array();
        let id = self.call(Op::Nearest, &[CRATE, y, x, 0.0, f64::INFINITY]);
        let small = dice.below(4) as f64;
        match dice.below(14) {
            0..=2 => self.call(Op::Spawn, &[CRATE, x, y]),
            3 | 4 => self.call(Op::Despawn, &[id]),
            5 => self.call(Op::Place, &[id, x, y]),
            6 => self.call(Op::Slide, &[id, x, y]),
            7 => {
                let roll = self.call(Op::Random, &[]);
                self.call(Op::Set, &[id, WEIGHT, roll * 255.0])
            }
            8 => {
                self.push(&[1.0, 2.0, x, y]);
                self.call(Op::Splice, &[id, 0.0, 0.0, small % 2.0])
            }
            9 => {
                self.call(Op::Enter, &[0.0, 0.0]);
                self.call(Op::Enter, &[0.0, small % 2.0]);
                self.call(Op::Set, &[id, 0.0, x])
            }
            10 => self.call(Op::After, &[id, 1.0, small]),
            11 => self.call(Op::Cancel, &[dice.below(300) as f64]),
            12 => self.call(Op::Emit, &[0.0, 1.0, x, y]),
            _ => self.call([Op::StartRound, Op::Finish, Op::OpenLobby][dice.below(3)], &[]),
        };
    }
}

#[test]
fn an_undone_handler_leaves_the_same_state_and_output_as_one_that_did_nothing() {
    let room = |meddles| Simulation::new(schema(), Box::new(Meddler { meddles }), [7; 32]);
    let (mut meddled, mut calm) = (room(true), room(false));
    for tick in 1..=150 {
        let (one, other) = (meddled.tick(&[]), calm.tick(&[]));
        assert_eq!(one.faults.len(), 1);
        assert_eq!(one.effects, other.effects, "tick {tick}");
        assert_eq!(one.changes.slots, other.changes.slots, "tick {tick}");
        assert_eq!(one.changes.edits, other.changes.edits, "tick {tick}");
        assert_eq!(meddled.world().hash(), calm.world().hash(), "tick {tick}");
    }
    let crates = calm.world().entities().filter(|entity| entity.kind == KindId(CRATE as u16));
    assert!(crates.filter(|entity| entity.row.lists[0].len > 0).count() > 20);
}
