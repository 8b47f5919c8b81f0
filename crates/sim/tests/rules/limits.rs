//! What happens at the limits: an error for the handler, or a wait, and the room goes on.

use crate::harness::{Game, Room};

/// A room whose `tick` runs `attempt` 5,000 times, and prints the total when it first throws.
fn repeating(attempt: &str) -> Room {
    Game {
        declares: "kinds: { mote: {} }, events: { ping: {} }, effects: { pop: {} }, shared: { n: f.u32() },",
        rules: &format!(
            "tick(world) {{
              let {{ n }} = world.shared;
              try {{
                for (const end = n + 5000; n < end; n++) {attempt};
              }} catch (error) {{
                console.log(n, error.message);
              }}
              world.shared.n = n;
            }}"
        ),
        ..Game::default()
    }
    .open()
}

#[test]
fn entities_timers_and_effects_are_bounded() {
    repeating("world.spawn('mote')")
        .join(0, "Ada")
        .expect_until(21, &["21: 100000 a room holds at most 100000 entities"]);
    repeating("world.after(99, 'room', 'ping')")
        .expect_until(21, &["21: 100000 a room holds at most 100000 waiting events and timers"]);
    repeating("world.emit('pop', null)").expect_until(
        2,
        &[
            "1: 4096 a room holds at most 4096 effects a tick",
            "2: 8192 a room holds at most 4096 effects a tick",
        ],
    );
}

#[test]
fn a_tick_prints_at_most_64_lines() {
    let mut room = repeating("console.log(n)");
    assert_eq!([room.tick().len(), room.tick().len()], [64, 64]);
}

/// `burn` uses nine tenths of a handler's units, so the fifth of them ends a tick's.
const BURN: &str = "function burn(world) {
  const items = Array(8000).fill(0);
  while (world.unitsLeft > 100_000) items.indexOf(1);
}";

#[test]
fn entities_that_a_tick_cannot_afford_go_first_in_the_next_and_steps_always_run() {
    let mut room = Game {
        declares: "kinds: { hero: { player: true }, hog: { fields: { n: f.u8() } } },",
        steps: "hero() { console.log('step'); }",
        rules: "
            start(world) { for (let n = 0; n < 7; n++) world.spawn('hog', undefined, { n }); },
            join: () => ({ kind: 'hero' }),
            tick() { console.log('room'); },
            kinds: { hog: { tick(self, world) { console.log(self.n); burn(world); } } },",
        helpers: BURN,
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").expect(&["step", "0", "1", "2", "3", "4", "room"]);
    room.expect(&["step", "5", "6", "0", "1", "2", "room"]);
}

#[test]
fn events_that_a_tick_cannot_afford_wait_in_order() {
    let mut room = Game {
        declares: "events: { work: { n: f.u8() } },",
        rules: "
            start(world) { for (let n = 0; n < 2; n++) world.send('room', 'work', { n }); },
            on: { work({ n }, world) { console.log(n); world.send('room', 'work', { n: n + 2 }); burn(world); } },",
        helpers: BURN,
        ..Game::default()
    }
    .open();
    room.expect(&["0", "1", "2", "3", "4"]);
    room.expect(&["5", "6", "7", "8", "9"]);
}
