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

#[test]
fn state_is_bounded_and_a_full_room_can_still_shrink() {
    let mut room = Game {
        declares: "kinds: { slab: { fields: { text: f.text(60000, { init: 'x'.repeat(60000) }) } } },",
        rules: "tick(world) {
          if (world.tick === 16) for (const slab of world.all('slab')) world.despawn(slab);
          for (let n = 0; n < 10; n++) world.spawn('slab');
          if (world.tick === 16) console.log(world.all('slab').length);
        }",
        ..Game::default()
    }
    .open();
    room.expect_until(
        16,
        &[
            "14: rules.tick failed at tick 14: a room holds at most 8000000 values",
            "15: rules.tick failed at tick 15: a room holds at most 8000000 values",
            "16: 10",
        ],
    );
}
