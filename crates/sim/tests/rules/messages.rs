//! Events, timers, effects and commands.

use tickroom_engine::{DVec3, Rows};

use crate::harness::Game;

const BELLS: Game = Game {
    declares: "
        tickRate: 10,
        kinds: { bell: { fields: { n: f.u8() } }, stone: {} },
        shared: { timer: f.u32() },
        events: { ring: { loud: f.u8({ init: 3 }), by: f.ref(), tune: f.list(f.u8(), 999) } },
        effects: { spark: { word: f.text(5) } },",
    rules: "
        start(world) { [2, 1, 9].forEach((x, n) => world.spawn('bell', { x, y: 0 }, { n })); },
        on: { ring: (payload) => console.log('room', payload) },
        kinds: { bell: { on: { ring(self, { loud, by, tune }, world) {
          console.log('bell', self.n, loud, world.get(by)?.n, tune.length);
        } } } },",
    steps: "",
    map: "",
    helpers: "",
};

#[test]
fn an_event_reaches_its_target_later_in_the_tick() {
    let sent = |code: &str| format!("const [a, b] = world.all('bell'); {code}; 'sent'");
    BELLS.check(&[
        (&sent("world.send('room', 'ring')"), "sent\nroom {\"loud\":3,\"by\":null,\"tune\":[]}"),
        (&sent("world.send(a, 'ring', { loud: 999, by: b })"), "sent\nbell 0 255 1 0"),
        (
            &sent("world.send(b.id, 'ring', { tune: Array(999).fill(1) })"),
            "sent\nbell 1 3 undefined 999",
        ),
        (
            &sent("const tune = [1]; world.send(a, 'ring', { tune }); tune.push(2)"),
            "sent\nbell 0 3 undefined 1",
        ),
        (
            &sent("world.sendArea('bell', { x: 0, y: 0 }, 2, 'ring')"),
            "sent\nbell 1 3 undefined 0\nbell 0 3 undefined 0",
        ),
        (&sent("world.send(a, 'ring'); world.despawn(a)"), "sent"),
        (&sent("world.send(world.spawn('stone'), 'ring')"), "sent"),
        ("world.send('room', 'rang')", "throws there is no event 'rang'; game.ts declares: ring"),
        ("world.send('all', 'ring')", "throws `the target` takes an entity or its id, not 'all'"),
        ("world.send('room', 'ring', { loud: 'very' })", "throws `loud` takes a number"),
        ("world.send('room', 'ring', 5)", "throws `the payload of ring` takes an object, not 5"),
        ("world.after('1', 'room', 'ring')", "throws `world.after` takes a number"),
        ("world.emit('spark', null, { word: 'too long' })", "throws `word` holds at most 5"),
        ("world.emit('spark', { word: 'hi' })", "throws `world.emit` takes a vector"),
        ("world.command('wave')", "throws there is no command 'wave'"),
    ]);
}

#[test]
fn timers_ring_on_their_tick_unless_cancelled_or_their_target_is_gone() {
    let rules = &format!(
        "{}
        tick(world) {{
          const [a, b, c] = world.all('bell');
          if (world.tick === 1) {{
            world.after(0.5, a, 'ring', {{ loud: 1 }});
            world.after(0, b, 'ring');
            world.after(0.3, c, 'ring');
            world.after(Infinity, a, 'ring');
            world.shared.timer = world.after(0.4, b, 'ring');
          }}
          if (world.tick === 2) {{
            world.after(0.4, a, 'ring', {{ loud: 2 }});
            console.log([world.shared.timer, world.shared.timer, 0].map(world.cancel));
            world.shared.timer = world.after(-1, b, 'ring');
            world.despawn(c);
          }}
          if (world.tick === 3) world.spawn('bell');
          if (world.tick === 4) console.log(world.cancel(world.shared.timer));
        }}",
        BELLS.rules
    );
    Game { rules, ..BELLS }.open().expect_until(
        9,
        &[
            "2: [true,false,false]",
            "2: bell 1 3 undefined 0",
            "3: bell 1 3 undefined 0",
            "4: false",
            "6: bell 0 1 undefined 0",
            "6: bell 0 2 undefined 0",
        ],
    );
}

#[test]
fn effects_come_out_once_with_their_place_and_payload() {
    let rules = "start(world) {
      world.emit('spark', { x: 1, y: 2 }, { word: 'hi' });
      world.emit('spark', null);
    }";
    let mut room = Game { rules, ..BELLS }.open();
    let effects = room.output().effects.iter();
    let effects: Vec<_> = effects.map(|effect| (effect.at, &effect.payload.lists[0])).collect();
    assert_eq!(
        effects,
        [(Some(DVec3::new(1.0, 2.0, 0.0)), &Rows::text("hi")), (None, &Rows::text(""))]
    );
    assert_eq!(room.output().effects, []);
}

#[test]
fn a_command_goes_to_the_senders_body_if_it_can_and_else_to_the_room() {
    let mut room = Game {
        declares: "
            kinds: { hero: { player: true } },
            commands: { buy: { item: f.oneOf('axe', 'bow') }, dance: {}, moan: { length: f.u16() } },",
        rules: "
            join: (seat) => (seat.index === 0 ? { kind: 'hero' } : undefined),
            commands: {
              buy(seat, args) { console.log('room', seat.name, args.item); },
              moan: (seat, args, world) => world.refuse('😀'.repeat(args.length)),
            },
            kinds: { hero: { commands: {
              buy(self, args) { console.log('body', self.seat.name, args.item); },
              dance(self, args, world) { world.despawn(self); },
            } } },",
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").join(1, "Bo").command(1, "buy", &[1.0]).command(0, "buy", &[0.0]);
    room.expect(&["room Bo bow", "body Ada axe", "-> Done", "-> Done"]);

    room.command(0, "dance", &[]).command(0, "dance", &[]).command(0, "buy", &[0.0]);
    room.expect(&["room Ada axe", "-> Done", "-> Unhandled", "-> Done"]);

    let cut_short = format!("-> Refused({:?})", "😀".repeat(256));
    room.command(1, "moan", &[300.0]).expect(&[&cut_short]);
    room.command(1, "buy", &[0.0]).leave(1).expect(&["-> Unhandled"]);
}
