//! A served game that a test can stop, kill and start again, and whose database it can open.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::postgres::PgRow;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, Connection, FromRow};
use tickroom_server::Manifest;

use crate::cluster::Postgres;
use crate::support::{Finished, Running, Scratch, get};

pub const PATIENCE: Duration = Duration::from_secs(60);

pub const QUICK_ROUNDS: &str = "rounds: { seconds: 0.1, breakSeconds: 0.1 }";
pub const PERSISTENT: &str = "lifetime: 'persistent'";

/// What the room's `tick` does from the `turn` command on.
#[derive(Clone, Copy)]
pub enum Mood {
    Busy = 1,
    Looping = 2,
    Hoarding = 3,
}

const RULES: &str = "import { game } from './game';
export default game.rules({
  join(seat, world) {
    world.shared.joins += 1;
    return { kind: 'dot' };
  },
  leave(seat, world) { world.shared.leaves += 1; },
  commands: { turn(seat, args, world) { world.shared.mood = args.mood; } },
  kinds: {
    dot: {
      tick(self, world) {
        // Seats that are away score otherwise, so a round that is played again ends differently.
        self.score = (self.score * 31 + world.random() * 1000 + world.shared.away) % 60000;
        const mood = world.shared.mood;
        if (mood === 1) for (let i = 0; i < 9000; i++) world.near('dot', self.pos, 1), (world.shared.mood = 1);
        if (mood === 2) for (;;);
        if (mood === 3) for (const hoard = []; ; ) hoard.push(new Array(100000).fill(hoard.length));
      },
    },
  },
  tick(world) { world.shared.away += world.seats.filter((seat) => seat.away).length; },
});
";

/// A folder with the game `dots`, which has these declarations besides its kinds and fields.
pub fn game(declarations: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let declarations: String = declarations.iter().map(|text| format!("{text}, ")).collect();
    let game = format!(
        "import {{ defineGame, f }} from 'tickroom';
        export const game = defineGame({{
          ...{{ seats: 2 }},
          {declarations}
          shared: {{ joins: f.u32(), leaves: f.u32(), away: f.u32(), mood: f.u8() }},
          commands: {{ turn: {{ mood: f.u8() }} }},
          kinds: {{ dot: {{ player: true, fields: {{ score: f.u16({{ score: true }}) }} }} }},
        }});"
    );
    scratch.write("dots/game.ts", &game);
    scratch.write("dots/rules.ts", RULES);
    scratch.write("dots/index.html", "<!doctype html>");
    scratch
}

/// Where guests find a game.
#[derive(Clone)]
pub struct Address {
    pub url: String,
    pub manifest: Arc<Manifest>,
}

impl Address {
    pub fn fetch(url: String) -> Address {
        let manifest = Manifest::decode(&get(&format!("{url}{}", Manifest::PATH)).1).unwrap();
        Address { url, manifest: Arc::new(manifest) }
    }
}

pub struct Site {
    // Before the folder, so that the server has gone when that is removed.
    pub server: Running,
    pub scratch: Scratch,
    pub address: Address,
    command: Vec<String>,
    pub postgres: Option<Arc<Postgres>>,
}

impl Site {
    pub fn serve(declarations: &[&str], options: &[&'static str]) -> Site {
        Site::run(game(declarations), "serve", options)
    }

    /// With `TEST_ON_POSTGRES` set, `serve` gets a PostgreSQL of its own.
    pub fn run(scratch: Scratch, command: &'static str, options: &[&str]) -> Site {
        let is_shared = command == "serve" && std::env::var_os("TEST_ON_POSTGRES").is_some();
        Site::on(is_shared.then(Postgres::start), scratch, (command, "127.0.0.1:0"), options)
    }

    pub fn on(
        postgres: Option<Arc<Postgres>>,
        scratch: Scratch,
        (command, listen): (&str, &str),
        options: &[&str],
    ) -> Site {
        let mut command = [&[command, "dots", "--listen", listen], options].concat();
        command.extend(postgres.iter().flat_map(|postgres| ["--database", &postgres.url]));
        let server = scratch.start(&command);
        let address = Address::fetch(server.stdout.next_with("http://"));
        Site {
            server,
            scratch,
            address,
            command: command.into_iter().map(String::from).collect(),
            postgres,
        }
    }

    /// Runs `tickroom replay` on what this server has stored.
    pub fn replay(&self, args: &[&str]) -> Finished {
        let database = Vec::from_iter(self.postgres.iter().flat_map(|it| ["--database", &it.url]));
        self.scratch.run(&[&["replay"], args, &database].concat())
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.server.child.id() as i32)
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.server.child.wait().unwrap()
    }

    pub fn stop(&mut self) {
        assert!(self.end(Signal::SIGTERM).success());
    }

    pub fn start(&mut self) {
        self.server = self.scratch.start(&Vec::from_iter(self.command.iter().map(String::as_str)));
        self.address = Address::fetch(self.server.stdout.next_with("http://"));
    }

    pub fn restart(&mut self) {
        self.stop();
        self.start();
    }

    #[track_caller]
    pub fn log(&self, text: &str) -> String {
        self.server.stderr.next_with(text)
    }

    /// The default data folder of `serve`.
    pub fn data(&self) -> PathBuf {
        self.scratch.path("dots/.tickroom/data")
    }

    pub fn query<Row>(&self, sql: &'static str) -> Vec<Row>
    where
        Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        if let Some(postgres) = &self.postgres {
            return postgres.query(sql);
        }
        let options = SqliteConnectOptions::new().filename(self.data().join("tickroom.db"));
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(async {
            let mut connection = options.connect().await.unwrap();
            let rows = sqlx::query_as(sql).fetch_all(&mut connection).await.unwrap();
            connection.close().await.unwrap();
            rows
        })
    }

    pub fn execute(&self, sql: &'static str) {
        sql.split("; ").for_each(|statement| drop(self.query::<()>(statement)));
    }

    pub fn until_saved(&self, rooms: usize) {
        eventually(|| (self.query::<()>("SELECT 1 FROM rooms").len() == rooms).then_some(()));
    }
}

/// Tries until there is an answer.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "the condition never held");
        std::thread::park_timeout(Duration::from_millis(7));
    }
}
