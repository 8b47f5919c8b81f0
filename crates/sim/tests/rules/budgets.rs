//! What a tick cannot afford waits, in order, and no seat spends another's share.

use crate::harness::{Game, Room};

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

#[test]
fn joins_leaves_and_the_commands_behind_them_wait_in_order_even_across_a_save() {
    let build = Game {
        declares: "seats: 8, commands: { wave: {} },",
        rules: "
            join(seat, world) { console.log('join', seat.name); burn(world); },
            leave(seat) { console.log('leave', seat.name); },
            commands: { wave(seat) { console.log('wave', seat.name); } },",
        helpers: BURN,
        ..Game::default()
    }
    .build();
    let mut room = Room::new(&build, 1);
    for (seat, name) in (0..).zip(["A", "B", "C", "D", "E", "F"]) {
        room.join(seat, name);
    }
    room.leave(0).command(5, "wave", &[]);
    room.expect(&["join A", "join B", "join C", "join D", "join E"]);
    let mut restored = room.restored(&build).unwrap();
    for room in [&mut room, &mut restored] {
        room.expect(&["join F", "leave A", "wave F", "-> Done"]);
    }
}

#[test]
fn a_round_that_a_tick_cannot_afford_to_end_ends_in_the_next() {
    let mut room = Game {
        declares: "rounds: { seconds: 0.1, minPlayers: 0 }, kinds: { hog: {} },",
        rules: "
            start(world) { for (let n = 0; n < 5; n++) world.spawn('hog'); },
            roundOver() { console.log('over'); },
            kinds: { hog: { tick(self, world) { burn(world); } } },",
        helpers: BURN,
        ..Game::default()
    }
    .open();
    room.expect_until(5, &["4: over"]);
}

#[test]
fn a_bots_commands_wait_too_and_it_does_not_think_meanwhile() {
    let mut room = Game {
        declares: "bots: { keep: 1 }, kinds: { hero: { player: true } }, commands: { dig: { n: f.u8() } },",
        rules: "
            join: () => ({ kind: 'hero' }),
            commands: { dig(seat, { n }, world) { console.log(n); burn(world); } },
            kinds: { hero: { think(self, world) {
              console.log('think');
              if (world.tick === 1) for (let n = 0; n < 11; n++) world.command('dig', { n });
            } } },",
        helpers: BURN,
        ..Game::default()
    }
    .open();
    room.expect(&["think", "0", "1", "2", "3", "4"]);
    room.expect(&["5", "6", "7", "8", "9"]);
    room.expect(&["10", "think"]);
}

#[test]
fn a_seat_that_overspends_waits_while_the_others_are_served() {
    for work in ["burn(world)", "world.send('room', 'toil')"] {
        let mut room = Game {
            declares: "commands: { dig: { n: f.u8() }, wave: {} }, events: { toil: {} },",
            rules: &format!(
                "commands: {{
                  dig(seat, {{ n }}, world) {{ console.log(n); {work}; }},
                  wave() {{ console.log('wave'); }},
                }},
                on: {{ toil(payload, world) {{ burn(world); }} }},"
            ),
            helpers: BURN,
            ..Game::default()
        }
        .open();
        room.join(0, "Ada").join(1, "Bo");
        let mut dug = Vec::new();
        for tick in 0..24 {
            if tick < 10 {
                room.command(0, "dig", &[tick.into()]);
            }
            let logs = &room.command(1, "wave", &[]).output().logs;
            assert!(logs.contains(&"wave".into()), "{work}");
            dug.extend(logs.iter().filter_map(|line| Some((line.parse::<u8>().ok()?, tick))));
        }
        assert!(dug.iter().map(|(n, _)| *n).eq(0..10), "{work}: {dug:?}");
        assert!(dug[9].1 >= 15, "half a handler's units a tick is all that a seat earns: {dug:?}");
    }
}

#[test]
fn a_step_has_its_own_units_and_spends_none_of_the_ticks() {
    let mut room = Game {
        declares: "seats: 20, bots: { keep: 20 }, kinds: { hero: { player: true }, rock: {} },",
        steps: "hero(self, input, world) {
          if (self.seat.index === 0) console.log(Math.round(world.unitsLeft / 1000));
          Array(1e9);
        }",
        rules: "
            start(world) { world.spawn('rock'); },
            join: () => ({ kind: 'hero' }),
            kinds: { rock: { tick(self, world) { console.log(Math.round(world.unitsLeft / 1000)); } } },",
        ..Game::default()
    }
    .open();
    let output = room.output();
    assert_eq!((output.logs.join(" "), output.faults.len()), ("250 1000".into(), 20));
}
