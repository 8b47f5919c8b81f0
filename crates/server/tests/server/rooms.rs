//! How rooms run and end.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use tickroom_engine::{Context, Invocation, Outcome, Runner, World};
use tickroom_room::wire::{Baseline, Entry, Header, Hello, InputFrame, Welcome};
use tickroom_server::{Changed, Config, Release, Switch};

use crate::client::{Client, Socket};
use crate::fixture::{Fixture, build};

fn one_worker() -> Config {
    Config { workers: NonZeroUsize::MIN, ..Config::default() }
}

/// Runs `before` ahead of each of the game's handlers.
struct Hooked<F> {
    runner: Box<dyn Runner>,
    before: F,
}

impl<F: FnMut(u32)> Runner for Hooked<F> {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        (self.before)(invocation.tick);
        self.runner.run(invocation, context)
    }
}

/// A server on one worker, whose second room calls `before` with the tick of each handler.
fn with_second_room(before: fn(u32)) -> Fixture {
    Fixture::serving(one_worker(), 60, |build| {
        let opened = AtomicUsize::new(0);
        Release::with_runner(build, move |build| match opened.fetch_add(1, Ordering::Relaxed) {
            1 => Box::new(Hooked { runner: build.runner(), before }),
            _ => build.runner(),
        })
    })
}

#[test]
fn a_panic_ends_its_own_room_only() {
    let fixture = with_second_room(|tick| assert!(tick < 5, "a deliberate panic"));
    let mut neighbour = fixture.join(1, Some("calm"));
    neighbour.room();

    assert_eq!(fixture.join(2, Some("doomed")).refusal(), "host-failed");
    neighbour.play(10);
    fixture.join(2, Some("doomed")).play(10);
}

#[test]
fn a_room_that_cannot_keep_up_leaves_its_neighbour_on_pace() {
    // Each of its ticks takes three periods.
    let fixture = with_second_room(|_| thread::sleep(std::time::Duration::from_millis(50)));
    let mut neighbour = fixture.join(1, Some("calm"));
    neighbour.room();
    let mut slow = fixture.join(2, Some("slow"));
    slow.room();

    // In lock-step with the slow room, the neighbour would run only 30 ticks meanwhile.
    slow.play(30);
    let mut latecomer = fixture.join(3, Some("calm"));
    latecomer.room();
    assert!(latecomer.replica.world().tick().0 > 70, "{:?}", latecomer.replica.world().tick());
}

#[test]
fn new_rooms_go_to_the_least_loaded_worker() {
    let (opened, threads) = mpsc::channel();
    let config = Config { workers: NonZeroUsize::new(3).unwrap(), ..Config::default() };
    let fixture = Fixture::serving(config, 60, |build| {
        let opened = opened.clone();
        Release::with_runner(build, move |build| {
            opened.send(thread::current().name().unwrap().to_owned()).unwrap();
            build.runner()
        })
    });

    let rooms = ["a", "a", "b", "c", "c", "d"].into_iter().enumerate();
    let seat = |(guest, room)| {
        let mut client = fixture.join(guest, Some(room));
        client.room();
        client
    };
    let _clients: Vec<Client> = rooms.map(seat).collect();
    let threads: Vec<String> = threads.try_iter().collect();
    assert_eq!(threads, ["worker-0", "worker-1", "worker-2", "worker-1"]);
}

#[test]
fn an_empty_room_is_dropped_and_rooms_are_bounded() {
    let fixture = Fixture::with(Config { max_rooms: 1, ..Config::default() });
    let mut only = fixture.join(1, Some("den"));
    only.room();
    assert_eq!(fixture.join(2, Some("attic")).refusal(), "server-full");

    only.leave();
    assert!((0..1000).any(|_| fixture.join(2, Some("attic")).outcome().is_ok()));
}

#[test]
fn a_new_page_reloads_the_players_and_the_same_build_does_not() {
    let fixture = Fixture::new();
    let mut player = fixture.join(1, Some("den"));
    player.room();
    let deploy = |release| fixture.game.switch_blocking(release, Switch::Deploy).unwrap().changed;
    assert_eq!(deploy(Release::new(build(60, 0))), Changed::Nothing);
    player.play(10);

    let next = Release::new(build(60, 1));
    let hello = Hello { build: next.page_hash(), ..fixture.hello(1, Some("den")) };
    assert_eq!(deploy(next), Changed::Page);
    assert_eq!(player.refusal(), "build-changed");
    assert_eq!(fixture.join(1, Some("den")).refusal(), "build-changed");
    assert_eq!(Client::greet(&fixture, hello).room(), "den");
}

#[test]
fn stopping_tells_every_player() {
    let fixture = Fixture::new();
    let mut players: Vec<_> = (0..7).map(|guest| fixture.join(guest, None)).collect();
    players.iter_mut().for_each(|player| player.play(1));

    let stopping = thread::spawn(|| fixture.server.stop().unwrap());
    for player in players {
        assert_eq!(player.refusal(), "server-closing");
    }
    stopping.join().unwrap();
}

#[test]
fn lead_is_measured_from_arrival_even_at_one_tick_a_second() {
    let fixture = Fixture::serving(Config::default(), 1, Release::new);
    let schema = &fixture.build.schema;
    let mut socket = fixture.join(1, None).socket;
    let welcome = Welcome::decode(schema, &socket.read().unwrap().into_data()).unwrap();
    let (mut baseline, mut world) = (Baseline::default(), World::empty(schema.clone()));
    let mut next_header = |socket: &mut Socket| {
        let snapshot = socket.read().unwrap().into_data();
        baseline.read(&snapshot, welcome.seat, &mut world).unwrap().header
    };

    // Sent just after one tick and meant for the next, this is nearly a second early.
    let Header { tick, placement, .. } = next_header(&mut socket);
    let entry = Entry { tick: tick.next(), placement, rewind: 0, words: schema.input.init().words };
    let mut frame = Vec::new();
    InputFrame::encode(&schema.input, (welcome.epoch, None), &[entry], &mut frame);
    socket.send(frame.into()).unwrap();

    let ack = next_header(&mut socket).ack;
    assert_eq!(ack.tick, tick.next());
    assert!((400..=1000).contains(&ack.lead_ms), "{ack:?}");
}
