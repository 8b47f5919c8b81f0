//! The order within a tick, and that each handler is all or nothing.

use tickroom_engine::Cause;

use crate::harness::{Game, Room};

#[test]
fn handlers_run_in_the_documented_order() {
    let mut room = Game {
        declares: "
            rounds: {}, bots: { keep: 2, names: ['Bo', 'Cy'] },
            kinds: { zebra: { fields: { n: f.u8() } }, hero: { player: true } },
            events: { note: { text: f.text(20) } }, commands: { wave: {} },",
        steps: "hero(self, input, world) {
          console.log('step', self.seat.name);
          if (world.tick === 2) world.send('room', 'note', { text: `from ${self.seat.name}` });
        }",
        rules: "
            start(world) {
              console.log('start');
              world.spawn('zebra');
              world.after(0.05, 'room', 'note', { text: 'timer' });
            },
            join(seat) { console.log('join', seat.name); return { kind: 'hero' }; },
            leave(seat) { console.log('leave', seat.name); },
            roundStart() { console.log('roundStart'); },
            roundOver() { console.log('roundOver'); },
            tick(world) { console.log('room'); if (world.tick === 2) world.finish(); },
            commands: { wave(seat) { console.log('command', seat.name); } },
            on: {
              note({ text }, world) {
                console.log('event', text);
                if (text === 'timer') world.send('room', 'note', { text: 'meanwhile' });
              },
            },
            kinds: {
              hero: {
                tick(self) { console.log('tick', self.seat.name); },
                think(self, world) { world.command('wave'); console.log('think', self.seat.name); },
              },
              zebra: {
                tick(self, world) {
                  console.log('tick zebra', self.n);
                  if (world.tick === 1) world.spawn('zebra', self.pos, { n: 1 });
                },
              },
            },",
        ..Game::default()
    }
    .open();
    let first = "start, join Ada, join Bo, roundStart, command Ada, \
        think Bo, command Bo, step Bo, step Ada, tick zebra 0, tick Ada, tick Bo, room, -> Done";
    assert_eq!(room.join(1, "Ada").command(1, "wave", &[]).tick().join(", "), first);

    let second = "leave Bo, join Dee, step Dee, step Ada, \
        tick zebra 0, tick zebra 1, tick Ada, tick Dee, room, \
        event timer, event from Dee, event from Ada, event meanwhile, roundOver";
    assert_eq!(room.join(0, "Dee").tick().join(", "), second);
}

/// `meddle` changes everything that a handler can change, then ends in one of several ways.
const MEDDLING: Game = Game {
    declares: "
        rounds: {}, teams: ['red', 'blue'],
        kinds: { hero: { player: true }, coin: { fields: { tags: f.list(f.u8(), 4) } } },
        shared: { timer: f.u32(), bag: f.map(f.text(9), 4) }, seat: { gold: f.u8() },
        events: { ring: {} }, effects: { pop: {} }, commands: { meddle: { ending: f.u8() } },",
    rules: "
        start(world) {
          world.spawn('coin');
          world.shared.timer = world.after(0.1, 'room', 'ring');
        },
        join: () => ({ kind: 'hero' }),
        on: { ring(payload, world) { console.log('ring', world.tick, world.random()); } },
        commands: {
          meddle(seat, { ending }, world) {
            const [coin] = world.all('coin');
            seat.gold = 1 + world.random() * 9;
            seat.team = 'blue';
            world.shared.bag.set('hat', 'red');
            coin.tags.push(1);
            world.despawn(coin);
            world.spawn('coin');
            world.place(world.embody(seat, 'hero'), { x: 1, y: 1 });
            world.cancel(world.shared.timer);
            world.send('room', 'ring');
            world.after(1, 'room', 'ring');
            world.emit('pop', null);
            world.finish({ seats: [seat] });
            if (ending === 1) throw new Error('oops');
            try {
              if (ending === 2) world.refuse('Not now.');
              while (ending === 3) {}
              while (ending === 4) world.all('coin');
            } catch {
              console.log('caught');
            } finally {
              seat.gold = 99;
            }
          },
        },",
    steps: "",
    map: "",
    helpers: "",
};

#[test]
fn a_handler_that_throws_refuses_or_is_stopped_leaves_no_trace() {
    let build = MEDDLING.build();
    let second_tick = |ending: Option<f64>| {
        let mut room = Room::new(&build, 1);
        room.join(0, "Ada").expect(&[]);
        if let Some(ending) = ending {
            room.command(0, "meddle", &[ending]);
        }
        let output = room.output().clone();
        let traces = (output.effects, output.logs, room.tick(), room.simulation.world().hash());
        let causes = output.faults.iter().map(|fault| match fault.cause {
            Cause::Thrown(_) | Cause::Engine(_) => "thrown",
            Cause::BudgetSpent(_) => "stopped",
        });
        let verdicts = output.replies.iter().map(|reply| format!("{:?}", reply.verdict));
        (traces, verdicts.chain(causes.map(String::from)).collect::<Vec<_>>().join(", "))
    };
    let (untouched, _) = second_tick(None);
    let (done, verdict) = second_tick(Some(0.0));
    assert_eq!((done.0.len(), &*verdict), (1, "Done"));
    assert_ne!(done.3, untouched.3);

    let endings = ["Failed, thrown", "Refused(\"Not now.\")", "Failed, stopped", "Failed, stopped"];
    for (ending, expected) in (1..).zip(endings) {
        assert_eq!(second_tick(Some(ending.into())), (untouched.clone(), expected.into()));
    }
}

#[test]
fn a_failed_handler_costs_the_others_nothing() {
    let mut room = Game {
        declares: "kinds: { hero: { player: true, fields: { steps: f.u8() } }, a: {}, b: {} },",
        steps: "hero(self) { self.steps++; if (self.seat.index === 0) throw new Error('lame'); }",
        rules: "
            start(world) { world.spawn('a'); throw new Error('bad start'); },
            join(seat, world) { world.spawn('b'); return { kind: 'hero' }; },
            tick(world) {
              console.log(world.all('hero').map((hero) => hero.steps), world.all('b')[0].kind, world.all('a'));
            },",
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").join(1, "Bo").expect(&[
        "[0,1] b []",
        "rules.start threw at tick 1: Error: bad start",
        "steps.hero threw at tick 1: Error: lame",
    ]);
}
