//! A small game, and a server that runs it.

use std::sync::Arc;

use tickroom_room::wire::Hello;
use tickroom_rules::Build;
use tickroom_server::{Config, Game, Release, Server, Switch};

use crate::client::Client;

pub const SEATS: usize = 3;
pub const SECRET: &str = "only-the-host-knows";

const GAME: &str = "
import { defineGame, f } from 'tickroom';
export const game = defineGame({
  seats: 3,
  tickRate: TICK_RATE,
  options: { colour: f.oneOf('red', 'green', 'blue') },
  shared: { noisy: f.bit(), noise: f.list(f.u32(), 1000) },
  commands: { makeNoise: {}, note: { text: f.text(60000) } },
  kinds: { dot: { player: true, input: { x: f.held(), y: f.held() } } },
});";

const RULES: &str = "
import { game } from './game';
export default game.rules({
  join: () => ({ kind: 'dot' }),
  tick(world) {
    if (!world.shared.noisy) return;
    world.shared.noise = Array.from({ length: 1000 }, () => world.random() * 4e9);
  },
  commands: {
    makeNoise(seat, args, world) { world.shared.noisy = true; },
    note(seat, args, world) { if (args.text === 'only-the-host-knows') world.refuse('no'); },
  },
});";

/// `revision` changes the build's hash and nothing else.
pub fn build(tick_rate: u32, revision: u32) -> Build {
    let files = [
        ("game.ts", &*GAME.replace("TICK_RATE", &tick_rate.to_string())),
        ("rules.ts", RULES),
        ("index.html", "<!doctype html><script type=\"module\" src=\"./view.ts\"></script>"),
        ("view.ts", &format!("const revision: number = {revision}; console.log(revision);")),
        ("style.css", &"p { color: teal }\n".repeat(100)),
        ("art/hero 1.svg", "<svg/>"),
        ("package.json", "{}"),
        (".env", SECRET),
    ];
    Build::from_files(&files).unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

pub struct Fixture {
    pub server: Server,
    pub game: Arc<Game>,
    pub build: Build,
    page_hash: [u8; 8],
}

impl Fixture {
    pub fn new() -> Fixture {
        Fixture::with(Config::default())
    }

    pub fn with(config: Config) -> Fixture {
        Fixture::serving(config, 60, Release::new)
    }

    pub fn serving(config: Config, tick_rate: u32, release: impl Fn(Build) -> Release) -> Fixture {
        let mut server = Server::bind("127.0.0.1:0".parse().unwrap(), config).unwrap();
        let game = server.add_game("dots");
        let release = release(build(tick_rate, 0));
        let page_hash = release.page_hash();
        game.switch_blocking(release, Switch::Deploy).unwrap();
        server.start();
        Fixture { server, game, build: build(tick_rate, 0), page_hash }
    }

    /// The hello of guest number `guest`.
    pub fn hello(&self, guest: usize, room: Option<&str>) -> Hello {
        let token = (guest as u128).to_le_bytes();
        Hello { build: self.page_hash, token, room: room.map(str::to_owned), ..Hello::default() }
    }

    pub fn join(&self, guest: usize, room: Option<&str>) -> Client {
        Client::greet(self, self.hello(guest, room))
    }

    pub fn watch(&self, room: Option<&str>) -> Client {
        Client::greet(self, Hello { watch: true, ..self.hello(0, room) })
    }
}
