//! Tickets, submissions, boards and replays, over HTTP.

mod entries;
mod logs;
mod replays;
mod submissions;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tickroom_engine::Rows;
use tickroom_room::replay::Replay;
use tickroom_room::{Solo, Time};
use tickroom_rules::Build;

use crate::cluster::Postgres;
use crate::players::{Device, request, serve_with_sign_in};
use crate::support::Scratch;
use crate::survival::{Site, eventually};

const SOLO: &str = "solo: true, boards: { best: {}, today: { period: 'daily', keep: 2 },
    week: { period: 'weekly' }, fewest: { wins: 'lower' } }";

const RULES: &str = "import { game } from './game';
export default game.rules({
  commands: { finish(seat, { score }, world) { seat.score = score; world.finish(); } },
});";

/// A served game whose one command ends the round with any score.
struct Arcade {
    site: Site,
    build: Build,
}

impl Arcade {
    fn new(options: &[&'static str]) -> Arcade {
        Arcade::declaring(SOLO, options)
    }

    fn declaring(declarations: &str, options: &[&'static str]) -> Arcade {
        let scratch = Scratch::new();
        let game = format!(
            "import {{ defineGame, f }} from 'tickroom';
            export const game = defineGame({{ seats: 2, tickRate: 60, seat: {{ score: f.i32({{ score: true }}) }},
              commands: {{ finish: {{ score: f.i32() }} }}, {declarations} }});"
        );
        scratch.write("dots/game.ts", &game);
        scratch.write("dots/rules.ts", RULES);
        scratch.write("dots/index.html", "<!doctype html><p>first");
        let build = Build::load(&scratch.path("dots")).unwrap();
        Arcade { site: serve_with_sign_in(scratch, options), build }
    }

    /// The same game, as a node of a cluster.
    fn on(mut self, postgres: &Arc<Postgres>, options: &[&str]) -> Arcade {
        self.site.stop();
        let site = Site::on(
            Some(Arc::clone(postgres)),
            self.site.scratch,
            ("serve", "127.0.0.1:0"),
            options,
        );
        Arcade { site, build: self.build }
    }

    fn player(&self) -> Device {
        Device::new(&self.site)
    }

    /// A run of a ticket that waits for so long and then ends with this score.
    fn play(&self, ticket: &Value, idle_ms: i64, score: i32) -> Replay {
        let digits = ticket["roomSeed"].as_str().unwrap();
        let seed =
            std::array::from_fn(|at| u8::from_str_radix(&digits[2 * at..][..2], 16).unwrap());
        let runners = [self.build.runner(), self.build.runner()];
        let mut solo = Solo::new(self.build.schema.clone(), runners, seed, Vec::new()).unwrap();
        solo.advance(Time::from_ms(idle_ms));
        solo.command(0, &Rows { len: 1, words: vec![score as u32], lists: Vec::new() });
        solo.advance(Time::SECOND);
        Replay { build: self.build.hash, ..solo.replay() }
    }

    /// The body of an honest submission.
    fn honest(&self, player: &Device, score: i32) -> Value {
        let ticket = player.ticket(json!({}));
        json!({ "ticket": ticket["ticket"], "run": encoded(&self.play(&ticket, 0, score)), "score": score })
    }

    /// The verdict on an honest run under this name, if it is not empty.
    #[track_caller]
    fn score(&self, player: &Device, score: i32, name: &str) -> Value {
        let mut body = self.honest(player, score);
        if !name.is_empty() {
            body["name"] = name.into();
        }
        player.submit(&body).unwrap()
    }

    fn get(&self, path: &str) -> (u16, Value) {
        request("GET", &format!("{}_tickroom/{path}", self.site.address.url), &[], "")
    }

    /// As anyone sees it.
    #[track_caller]
    fn board(&self, query: &str) -> Vec<String> {
        rows(&self.get(&format!("scores/{query}")).1)
    }

    fn count(&self, sql: &'static str) -> i64 {
        self.site.query::<(i64,)>(sql)[0].0
    }
}

fn encoded(replay: &Replay) -> String {
    BASE64_STANDARD.encode(replay.encode())
}

/// Each as its rank, name and score, with a star if it is the viewer's.
#[track_caller]
fn rows(page: &Value) -> Vec<String> {
    let row = |entry: &Value| {
        let (name, mark) =
            (entry["name"].as_str().unwrap(), if entry["mine"] == true { "*" } else { "" });
        format!("{} {name} {}{mark}", entry["rank"], entry["score"].as_f64().unwrap())
    };
    page["entries"].as_array().unwrap_or_else(|| panic!("{page}")).iter().map(row).collect()
}

impl Device {
    #[track_caller]
    fn ticket(&self, wish: Value) -> Value {
        let (status, ticket) = self.send("POST", "ticket", &wish.to_string());
        assert_eq!(status, 200, "{ticket}");
        ticket
    }

    /// The verdict, or the status and code of a refusal.
    fn submit(&self, body: &Value) -> Result<Value, String> {
        let send = || {
            Some(self.send("POST", "submit", &body.to_string()))
                .filter(|it| it.1["error"] != "busy")
        };
        match eventually(send) {
            (200, verdict) => Ok(verdict),
            (status, refusal) => Err(format!("{status} {}", refusal["error"].as_str().unwrap())),
        }
    }

    fn scores(&self, query: &str) -> Value {
        self.send("GET", &format!("scores/{query}"), "").1
    }

    pub fn named(self, name: &str) -> Device {
        self.call("rename", json!({ "name": name }));
        self
    }
}
