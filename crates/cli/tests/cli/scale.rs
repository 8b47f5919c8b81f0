//! Big rooms on several workers, full servers, and rooms in which nothing happens.

use tickroom_engine::Rows;
use tickroom_room::Refusal;
use tickroom_room::wire::Hello;
use tickroom_server::clock;

use crate::monitoring::scrape;
use crate::support::{Scratch, open_socket};
use crate::survival::{Guest, Site, eventually, refusal};

const WALKING: [(&str, &str); 3] = [
    (
        "game.ts",
        "export const game = defineGame({
           seats: 200,
           view: { radius: 10 },
           shared: { noise: f.u32(), busy: f.bit() },
           commands: { toil: {} },
           kinds: { dot: { player: true, input: { x: f.held() } } },
         });",
    ),
    (
        "steps.ts",
        "export default game.steps({
           dot(self, input, world) { world.slide(self, { x: input.x, y: 0 }); },
         });",
    ),
    (
        "rules.ts",
        "export default game.rules({
           join: () => ({ kind: 'dot' }),
           commands: { toil(seat, args, world) { world.shared.busy = true; } },
           tick(world) {
             if (!world.shared.busy) return;
             for (let i = 0; i < 9000; i++) world.shared.noise += world.near('dot', { x: 0, y: 0 }, 1).length;
           },
         });",
    ),
];

const TURNS: [(&str, &str); 2] = [
    (
        "game.ts",
        "export const game = defineGame({
           seats: 200,
           shared: { askedAt: f.tick(), expiredAt: f.tick() },
           commands: { ask: {} },
           events: { expire: {} },
         });",
    ),
    (
        "rules.ts",
        "export default game.rules({
           commands: {
             ask(seat, args, world) {
               world.shared.askedAt = world.tick;
               world.after(1.35, 'room', 'expire');
             },
           },
           on: { expire(event, world) { world.shared.expiredAt = world.tick; } },
         });",
    ),
];

struct Served {
    site: Site,
    metrics: String,
}

impl Served {
    fn new(files: &[(&str, &str)], options: &[&'static str]) -> Served {
        let scratch = Scratch::new();
        scratch.write("dots/index.html", "<!doctype html>");
        for (name, text) in files {
            let import = if *name == "game.ts" {
                "{ defineGame, f } from 'tickroom'"
            } else {
                "{ game } from './game'"
            };
            scratch.write(&format!("dots/{name}"), &format!("import {import};\n{text}"));
        }
        let site = Site::run(scratch, "serve", options);
        let admin = site.server.stdout.next_with("admin");
        Served { metrics: format!("{}metrics", admin.trim_start_matches("admin ").trim()), site }
    }

    fn read(&self, series: &str) -> f64 {
        scrape(&self.metrics, &self.site.scratch.read("dots/.tickroom/data/owner.key"), series)
    }

    fn of_game(&self, name: &str) -> f64 {
        self.read(&format!("tickroom_{name}{{game=\"dots\"}}"))
    }

    fn join(&self, guest: usize, room: &str) -> Guest {
        self.site.address.join(guest, Some(room))
    }
}

fn command(guest: &mut Guest) {
    guest.replica.command(0, &Rows { len: 1, ..Rows::default() }).unwrap();
}

fn dots(guest: &Guest) -> usize {
    guest.replica.world().entities().filter(|entity| entity.kind.is_declared()).count()
}

fn walk(guest: &mut Guest, x: f64) {
    guest.replica.set_input(clock::now(), &[x]);
}

#[test]
fn a_room_that_grows_moves_to_gates_on_other_workers_and_nobody_notices() {
    let mut served = Served::new(&WALKING, &["--workers", "3", "--gate-above", "2"]);
    let mut guests = vec![served.join(0, "plain"), served.join(1, "plain")];
    assert_eq!(served.of_game("gates"), 0.0);
    guests.push(served.join(2, "plain"));
    assert_eq!(served.of_game("gates"), 1.0);
    guests.extend((3..12).map(|guest| served.join(guest, "plain")));
    let mut watcher = served.site.address.watch("plain");
    // The room's own worker keeps only the rules.
    assert_eq!(served.of_game("gates"), 2.0);
    guests.iter_mut().for_each(|guest| guest.until(|guest| dots(guest) == 12));

    // The first came before the move, and the fifth has the second gate.
    for (walker, x, left) in [(0, 1.0, 11), (4, -1.0, 10)] {
        guests[walker].until(|guest| guest.tick() >= watcher.tick());
        walk(&mut guests[walker], x);
        guests[walker].until(|guest| dots(guest) == 1);
        walk(&mut guests[walker], 0.0);
        guests[1].until(|guest| dots(guest) == left);
    }
    command(&mut guests[4]);
    guests[4].until(|guest| guest.shared("busy") == 1);
    guests.pop().unwrap().leave();
    watcher.until(|watcher| dots(watcher) == 11);
    let resume = guests.pop().unwrap().vanish();
    guests.push(served.site.address.greet(resume).unwrap());
    assert!(guests[10].replica.welcome().unwrap().resumed);

    served.site.stop();
    assert!(guests.iter_mut().all(|guest| guest.refusal() == "server-closing"));
    served.site.start();
    let returned = served.site.address.greet(guests[0].resume()).unwrap();
    assert_eq!((returned.place(), dots(&returned)), (guests[0].place(), 1));
}

#[test]
fn a_gate_serves_a_paused_room_and_closes_with_its_last_connection() {
    let served = Served::new(&TURNS, &["--workers", "2", "--gate-above", "0"]);
    let player = served.join(1, "quiz");
    assert_eq!(served.of_game("gates"), 1.0);
    let resume = player.vanish();
    eventually(|| (served.of_game("gates") == 0.0).then_some(()));

    let mut watcher = served.site.address.watch("quiz");
    let mut player = served.site.address.greet(resume).unwrap();
    command(&mut player);
    player.step().unwrap();
    watcher.until(|watcher| watcher.shared("askedAt") > 0);
}

#[test]
fn new_rooms_avoid_a_busy_worker_and_a_full_server_says_when_to_try_again() {
    let served = Served::new(&WALKING, &["--workers", "2", "--max-load", "2"]);
    let load = |worker: usize| served.read(&format!("tickroom_worker_load{{worker=\"{worker}\"}}"));
    let mut toilers = Vec::new();
    for (guest, room) in ["first", "second"].into_iter().enumerate() {
        let mut toiler = served.site.address.join_when_free(guest, Some(room));
        command(&mut toiler);
        toiler.until(|_| [0, 1].into_iter().filter(|worker| load(*worker) > 0.03).count() > guest);
        toilers.push(toiler);
    }

    assert_eq!(refusal(served.site.address.try_join(7, Some("third"))), "server-full");
    served.site.log("new rooms are refused with server-full");
    let (mut socket, mut hello) =
        (open_socket(&format!("{}_tickroom/socket", served.site.address.url)), Vec::new());
    Hello {
        build: served.site.address.manifest.build,
        room: Some("third".into()),
        ..Hello::default()
    }
    .encode(&mut hello);
    socket.send(hello.into()).unwrap();
    assert_eq!(
        Refusal::decode(&socket.read().unwrap().into_data()).unwrap().retry_ms(),
        Some(3000)
    );

    // A match that is running still takes players, and goes on.
    served.join(8, "first").play(5);
    toilers.into_iter().for_each(Guest::leave);
    served.site.address.join_when_free(7, Some("third"));
}

#[test]
fn a_turn_based_room_dozes_between_turns_and_keeps_exact_time() {
    let served = Served::new(&TURNS, &[]);
    let [mut ada, mut bob] = [1, 2].map(|guest| served.join(guest, "quiz"));
    ada.play(10);
    let (turns, snapshots) = (served.of_game("tick_seconds_count"), ada.replica.stats().snapshots);
    ada.play(60);
    assert!(served.of_game("tick_seconds_count") - turns <= 10.0);
    assert!(ada.replica.stats().snapshots - snapshots <= 4);

    let heard_at = ada.tick();
    command(&mut ada);
    ada.until(|ada| ada.shared("askedAt") > 0);
    bob.until(|bob| bob.shared("expiredAt") > 0);
    assert!(bob.shared("askedAt") > heard_at);
    assert_eq!((bob.tick(), bob.shared("expiredAt")), (bob.shared("askedAt") + 27, bob.tick()));
}
