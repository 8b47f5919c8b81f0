//! What is kept of replays and their builds, who may have it, and `tickroom replay`.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tickroom_engine::Rows;
use tickroom_engine::schema::columns::storage;
use tickroom_room::placings;
use tickroom_room::replay::{Projector, Replay};

use super::{Arcade, RULES};
use crate::support::{get, get_text};
use crate::survival::{Guest, Mood, Site, eventually};

const ROUNDS: &str = "rounds: { breakSeconds: 0.1 }, boards: { best: {} }";

impl Arcade {
    fn deploy(&self, file: &str, text: &str) {
        self.site.scratch.write(&format!("dots/{file}"), text);
        self.site.scratch.run(&["deploy", "dots"]).succeeded();
    }

    fn rerun(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.site.replay(&[&["--json"], args].concat()).stdout).unwrap()
    }

    fn file(&self, path: &str) -> (u16, Vec<u8>) {
        get(&format!("{}{path}", self.site.address.url))
    }
}

fn finish(page: &mut Guest, score: u32) {
    page.until(|page| page.shown().is_none());
    page.replica.command(0, &Rows { len: 1, words: vec![score], lists: Vec::new() });
    page.until(|page| page.shown().is_some_and(|shown| shown.storage == storage::FINAL));
}

#[test]
fn a_round_feeds_its_board_with_its_result_and_players_get_only_the_film() {
    let mut arcade = Arcade::declaring(ROUNDS, &[]);
    let ada = arcade.player().named("Ada");
    let mut page = ada.join("den");
    finish(&mut page, 7);
    assert_eq!(arcade.board("best"), ["1 Ada 7"]);
    page.play(30);
    arcade.site.end(Signal::SIGKILL);
    arcade.site.start();
    let mut page = ada.at(&arcade.site).join("den");
    finish(&mut page, 9);
    finish(&mut page, 2);
    assert_eq!(ada.at(&arcade.site).send("POST", "ticket", "{}").1["error"], "no-board");

    let rounds = arcade.get("replays?room=den").1["replays"].take();
    assert_eq!(
        Value::from_iter(rounds.as_array().unwrap().iter().map(|it| it["round"].clone())),
        json!([3, 2, 1])
    );
    let best = arcade.get("scores/best").1["entries"][0].take();
    let (id, edition) = (best["replay"].as_str().unwrap(), rounds[1]["edition"].as_str().unwrap());
    assert_eq!(rounds[1]["id"], id);
    let film = arcade.file(&format!("_tickroom/replays/{id}/file")).1;
    assert!(Replay::decode(&film).is_err() && !film.windows(3).any(|bytes| bytes == b"den"));
    let mut projector =
        Projector::of_film(arcade.site.address.manifest.schema.clone(), film).unwrap();
    projector.seek(f64::MAX, &mut ()).unwrap();
    assert_eq!(placings(projector.world(), |_| None).next().unwrap().score, 9.0);
    for secret in ["_tickroom/rules.js", "rules.ts", "_tickroom/source/000000"] {
        assert_eq!(arcade.file(&format!("{edition}{secret}")).0, 404, "{secret}");
    }

    // The owner has the records, and they run on their own build, whatever the folder has become.
    arcade.deploy("rules.ts", &RULES.replace("= score", "= score * 2"));
    let report = arcade.rerun(&[id, "dots", "--save", "round.replay"]);
    assert_eq!(
        json!([report["ok"], report["sameState"], report["results"][0]["score"]]),
        json!([true, true, 9.0])
    );
    let text = arcade.site.replay(&["round.replay", "dots"]).succeeded();
    assert!(
        text.contains("1. Ada: 9") && text.contains(report["hash"].as_str().unwrap()),
        "{text}"
    );
    assert_eq!(arcade.rerun(&["round.replay", "dots", "--current"])["results"][0]["score"], 18.0);
    let scratch = &arcade.site.scratch;
    scratch
        .run(&["replay", "round.replay", "dots", "--data", "elsewhere"])
        .failed_with("the replay is of build");
    arcade.site.replay(&["dots/game.ts"]).failed_with("not a Tickroom replay");
    arcade.site.replay(&["0123", "dots"]).failed_with("neither a file nor the id");
}

#[test]
fn a_room_that_fails_leaves_a_replay_that_shows_the_line_and_that_only_the_owner_has() {
    let site = Site::serve(&[], &[]);
    let mut player = site.address.join(1, Some("den"));
    player.turn(Mood::Looping);
    assert_eq!(player.refusal(), "room-over");
    let line = site.log("tickroom replay ");
    let id = line.split("tickroom replay ").nth(1).unwrap().split(' ').next().unwrap();
    eventually(|| site.query::<()>("SELECT 1 FROM replays").pop());

    let finished = site.replay(&[id, "dots"]);
    for part in
        ["rules.kinds.dot.tick was stopped", "rules.ts:16", "Its room failed", ", as recorded"]
    {
        assert!(finished.stdout.contains(part), "{}", finished.stdout);
    }
    finished.failed_with("handlers failed");
    for path in [id.to_owned(), format!("{id}/file")] {
        assert_eq!(get(&format!("{}_tickroom/replays/{path}", site.address.url)).0, 404);
    }
    site.scratch
        .write("dots/rules.ts", &site.scratch.read("dots/rules.ts").replace("for (;;);", ";"));
    site.replay(&[id, "dots", "--current"]).succeeded();
}

#[test]
fn retention_takes_all_that_it_may_and_never_what_an_entry_needs() {
    let mut arcade = Arcade::new(&["--max-replay-mib", "0"]);
    let ada = arcade.player();
    let [best, middling, fewest] = [9, 5, 1].map(|score| {
        let mut verdict = arcade.score(&ada, score, "");
        format!("replays/{}", verdict["replay"].take().as_str().unwrap())
    });
    let begun = arcade.honest(&ada, 7);
    eventually(|| (arcade.get(&middling).0 == 404).then_some(()));
    assert_eq!([&best, &fewest].map(|path| arcade.get(path).0), [200, 200]);

    // More deploys than the history of builds has room for, each with a large file in common.
    arcade.site.scratch.write("dots/level.css", &"level ".repeat(100_000));
    for page in 0..11 {
        arcade.deploy("index.html", &format!("<!doctype html><p>page {page}"));
        ada.ticket(json!({}));
    }
    assert_eq!(arcade.count("SELECT count(*) FROM contents WHERE length(body) = 600000"), 1);
    arcade.site.restart();
    let ada = ada.at(&arcade.site);
    assert_eq!(ada.submit(&begun).unwrap()["score"], 7.0);
    arcade.site.execute("UPDATE editions SET wanted_until_ms = 0");
    arcade.site.restart();
    eventually(|| (arcade.count("SELECT count(*) FROM editions") == 1).then_some(()));
    assert_eq!(
        arcade.count(
            "SELECT count(*) FROM contents WHERE hash NOT IN (SELECT hash FROM edition_files)"
        ),
        0
    );

    let (id, url) = (&best["replays/".len()..], &arcade.site.address.url);
    assert!(get_text(&format!("{url}?replay={id}")).ends_with("first"));
    let edition = arcade.get(&best).1["edition"].as_str().unwrap().to_owned();
    assert!(get_text(&format!("{url}{edition}")).ends_with("page 10"));
    for file in ["client.js", "replays.js", "game.js", "rules.js", "host.wasm"] {
        assert_eq!(arcade.file(&format!("{edition}_tickroom/{file}")).0, 200, "{file}");
    }
    assert_eq!(arcade.rerun(&[id, "dots"])["score"], 9.0);
}

#[test]
fn the_owner_is_told_which_replays_a_board_needs() {
    let arcade = Arcade::declaring(ROUNDS, &[]);
    let owner = crate::console::Owner::of(&arcade.site);
    let mut page = arcade.player().named("Ada").join("den");
    [7, 2].into_iter().for_each(|score| finish(&mut page, score));
    let listed = owner.get("replays")["replays"].take();
    let of_round = |round| listed.as_array().unwrap().iter().find(|it| it["round"] == round);
    assert_eq!([1, 2].map(|round| of_round(round).unwrap()["onBoard"].clone()), [true, false]);
}
