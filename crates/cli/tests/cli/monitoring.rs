//! Metrics and structured logs.

use serde_json::Value;

use crate::support::{Player, Running, Scratch, get, rules};
use crate::survival::eventually;

pub fn scrape(url: &str, token: &str, series: &str) -> f64 {
    let bearer = format!("Bearer {}", token.trim());
    let mut response = ureq::get(url).header("authorization", bearer).call().unwrap();
    let text = response.body_mut().read_to_string().unwrap();
    let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
    value.unwrap_or_else(|| panic!("no {series} in {text}")).parse().unwrap()
}

struct Watched {
    server: Running,
    game: String,
    metrics: String,
    scratch: Scratch,
}

impl Watched {
    fn serve(tick: &str) -> Watched {
        let scratch = Scratch::with_games(&["dots"]);
        scratch.write("dots/rules.ts", &rules(tick));
        let server = scratch.start(&[
            "serve",
            "dots",
            "--listen",
            "127.0.0.1:0",
            "--data",
            "data",
            "--log-format",
            "json",
        ]);
        let [game, admin] = ["/dots/", "admin"].map(|part| {
            server.stdout.next_with(part).split_whitespace().last().unwrap().to_owned()
        });
        Watched {
            server,
            game,
            metrics: format!("{}/metrics", admin.trim_end_matches('/')),
            scratch,
        }
    }

    fn read(&self, series: &str) -> f64 {
        scrape(&self.metrics, &self.scratch.read("data/owner.key"), series)
    }

    fn of_game(&self, name: &str) -> f64 {
        self.read(&format!("tickroom_{name}{{game=\"dots\"}}"))
    }
}

#[test]
fn metrics_follow_players_ticks_and_faults_and_are_for_the_owner_alone() {
    let watched = Watched::serve("if (world.tick < 4) throw 'no'; while (world.tick === 5);");
    assert_eq!(get(&watched.metrics).0, 401);
    assert_eq!(["rooms", "players", "sent_bytes_total"].map(|it| watched.of_game(it)), [0.0; 3]);

    let mut player = Player::join(&watched.game);
    assert_eq!(player.refusal_within(10), None);
    let counts = ["rooms", "players", "watchers", "handler_errors_total", "budget_stops_total"];
    assert_eq!(counts.map(|it| watched.of_game(it)), [1.0, 1.0, 0.0, 3.0, 1.0]);
    for name in ["tick_seconds_count", "tick_lateness_seconds_count", "sent_bytes_total"] {
        assert!(watched.of_game(name) >= 8.0, "{name}");
    }

    drop(player);
    eventually(|| (watched.of_game("players") == 0.0).then_some(()));
    eventually(|| (watched.read("tickroom_save_lag_seconds") == 0.0).then_some(()));
}

#[test]
fn a_json_log_has_each_entry_on_one_line_with_its_game_and_room() {
    let watched = Watched::serve(r#"console.log('say "hi"\n{"level":"ERROR"}');"#);
    let _player = Player::join(&watched.game);

    let entry: Value = serde_json::from_str(&watched.server.stderr.next_with("say")).unwrap();
    assert_eq!((&entry["level"], &entry["game"]), (&"INFO".into(), &"dots".into()));
    assert!(entry["room"].is_string() && entry["timestamp"].is_string(), "{entry}");
    assert_eq!(entry["message"], "say \"hi\"\n    | {\"level\":\"ERROR\"}");
}
