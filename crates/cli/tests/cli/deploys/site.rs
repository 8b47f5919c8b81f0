//! A game that a test revises, and the server that runs it.

use serde_json::Value;

use crate::support::{Finished, Running, Scratch};

/// Where the server of a [`Site`] keeps its data by default.
pub const DATA: &str = "dots/.tickroom/data";

/// A revision of the game. A room's `coins` tell which `mark` it began under.
#[derive(Clone, Copy)]
pub struct Revision {
    pub lifetime: &'static str,
    /// The shared fields besides `mark`.
    pub fields: &'static str,
    /// The rules keep the shared field `mark` at this.
    pub mark: u32,
    pub start: &'static str,
    pub migrate: &'static str,
    pub page: &'static str,
}

pub const MATCH: Revision = Revision {
    lifetime: "match",
    fields: "coins: f.u32()",
    mark: 1,
    start: "world.shared.coins = MARK * 100;",
    migrate: "",
    page: "first",
};

pub const WORLD: Revision = Revision { lifetime: "persistent", ..MATCH };

impl Revision {
    pub fn marked(self, mark: u32) -> Revision {
        Revision { mark, ..self }
    }

    /// `coins` are now `gold`, and nothing says so.
    pub fn without_coins(self) -> Revision {
        Revision { fields: "gold: f.u32()", start: "", ..self }
    }

    pub fn with_gold_for_coins(self) -> Revision {
        let migrate =
            "if (old.has('shared.coins')) world.shared.gold = old.get('shared', 'coins');";
        Revision { migrate, ..self.without_coins() }
    }

    /// The declarations go last, so that `dev` never sees them without their `migrate`.
    pub fn write(&self, scratch: &Scratch, dir: &str) {
        let Revision { lifetime, fields, mark, start, migrate, page } = self;
        let rules = format!(
            "import {{ game }} from './game';
            const MARK = {mark};
            export default game.rules({{
              start(world) {{ {start} }},
              tick(world) {{ world.shared.mark = MARK; }},
              migrate(world, old) {{ {migrate} }},
            }});"
        );
        let game = format!(
            "import {{ defineGame, f }} from 'tickroom';
            export const game = defineGame({{
              seats: 4,
              tickRate: 60,
              lifetime: '{lifetime}',
              shared: {{ mark: f.u8(), {fields} }},
            }});"
        );
        for (name, text) in [("rules.ts", &*rules), ("index.html", page), ("game.ts", &game)] {
            scratch.write(".draft", text);
            std::fs::create_dir_all(scratch.path(dir)).unwrap();
            std::fs::rename(scratch.path(".draft"), scratch.path(dir).join(name)).unwrap();
        }
    }
}

/// `tickroom serve dots`, with every default but the port.
pub struct Site {
    pub server: Running,
    pub url: String,
    pub admin: String,
    pub scratch: Scratch,
}

impl Site {
    pub fn serve(revision: Revision) -> Site {
        Site::serve_with(revision, &[])
    }

    pub fn serve_with(revision: Revision, options: &[&str]) -> Site {
        let scratch = Scratch::new();
        revision.write(&scratch, "dots");
        Site::start(scratch, "dots", options)
    }

    pub fn start(scratch: Scratch, dir: &str, options: &[&str]) -> Site {
        let server = scratch.start(&[&["serve", dir, "--listen", "0"], options].concat());
        let url = server.stdout.next_with("/dots/");
        let admin = server.stdout.next_with("admin ").replace("admin ", "");
        Site { server, url, admin, scratch }
    }

    /// Stops the server as gently as the platform can, and starts another.
    pub fn restart(self) -> Site {
        Site::start(self.stop(), "dots", &[])
    }

    pub fn stop(mut self) -> Scratch {
        #[cfg(unix)]
        {
            let process = nix::unistd::Pid::from_raw(self.server.child.id() as i32);
            nix::sys::signal::kill(process, nix::sys::signal::SIGTERM).unwrap();
        }
        #[cfg(not(unix))]
        self.server.child.kill().unwrap();
        self.server.child.wait().unwrap();
        self.scratch
    }

    pub fn kill_and_restart(self) -> Site {
        drop(self.server);
        Site::start(self.scratch, "dots", &[])
    }

    /// Deploys from a folder that the server knows nothing of.
    pub fn deploy(&self, revision: Revision) -> Value {
        revision.write(&self.scratch, "draft");
        report(self.scratch.run(&["deploy", "draft", "--game", "dots", "--data", DATA, "--json"]))
    }

    pub fn roll_back(&self) -> Value {
        report(self.scratch.run(&["deploy", "dots", "--rollback", "--json"]))
    }
}

pub fn report(finished: Finished) -> Value {
    let report: Value = serde_json::from_str(&finished.stdout).expect(&finished.stderr);
    assert_eq!(report["ok"], finished.status.success(), "{report}");
    report
}
