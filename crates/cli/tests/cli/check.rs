//! `tickroom check` with no browser: what it reports, and which games it takes.

use std::process::Command;

use serde_json::Value;

use crate::support::{Scratch, rules};

const QUICK: [&str; 4] = ["--headless", "--ticks", "400", "--json"];

fn check(scratch: &Scratch, args: &[&str]) -> Value {
    let finished = scratch.run(&[&["check"], args, &QUICK].concat());
    let report: Value = serde_json::from_str(&finished.stdout).expect(&finished.stderr);
    assert_eq!(report["ok"], finished.status.success(), "{}", finished.stderr);
    report
}

fn checked(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    let report = check(scratch, args);
    let games = report["games"].as_array().unwrap().iter();
    games.map(|game| game["game"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_sound_game_plays_18000_ticks_and_passes() {
    let printed = Scratch::with_games(&["dots"]).run(&["check", "dots", "--headless"]).succeeded();
    assert!(printed.contains("18000 ticks") && printed.contains("3 restarts"), "{printed}");
    assert!(printed.contains("100.0% of steps predicted"), "{printed}");
    assert!(printed.contains("dots passed headless"), "{printed}");
}

#[test]
fn only_a_run_that_is_cut_short_says_so() {
    let scratch = Scratch::with_games(&["dots"]);
    let is_cut_short =
        || check(&scratch, &["dots"])["games"][0]["headless"]["stoppedEarly"].clone();
    assert_eq!(is_cut_short(), false);
    scratch.write("dots/rules.ts", &rules("while (world.tick > 50) world.random();"));
    assert_eq!(is_cut_short(), true);
}

#[test]
fn a_problem_has_its_line_and_a_replay_that_shows_it_until_it_is_fixed() {
    let scratch = Scratch::with_games(&["my dots"]);
    let write = "if (world.tick === 333) for (const dot of world.all('dot')) dot.heading = 0 / 0;";
    scratch.write("my dots/rules.ts", &rules(write));
    let problem = &check(&scratch, &["my dots"])["games"][0]["problems"][0];
    let found = ["code", "file", "line", "tick", "field"].map(|key| problem[key].to_string());
    assert_eq!(found.join(" "), r#""lost-write" "rules.ts" 5 333 "dot.heading""#);

    let command = shlex::split(problem["reproduce"].as_str().unwrap()).unwrap();
    let again = Vec::from_iter(command[1..].iter().map(String::as_str));
    let shown = scratch.run(&again);
    shown.failed_with("found problems");
    assert!(shown.stdout.contains("rules.ts:5: lost-write"), "{}", shown.stdout);
    assert!(shown.stdout.contains(", as recorded"), "{}", shown.stdout);

    scratch.write("my dots/rules.ts", &rules(""));
    scratch.run(&[&again[..], &["--current"]].concat()).succeeded();
    assert_eq!(check(&scratch, &["my dots"])["ok"], true);
    assert!(!scratch.path(problem["replay"].as_str().unwrap()).exists());
}

#[test]
fn a_game_that_does_not_build_fails_and_the_others_are_still_checked() {
    let scratch = Scratch::with_games(&["a", "b"]);
    scratch.write("a/rules.ts", &rules("Date.now();"));
    let games = &check(&scratch, &[])["games"];
    assert_eq!(
        (&games[0]["problems"][0]["code"], &games[1]["ok"]),
        (&"build".into(), &true.into())
    );
    assert!(games[0]["problems"][0]["message"].as_str().unwrap().contains("rules.ts:5"));
    assert!(check(&scratch, &["nowhere"])["error"].as_str().unwrap().contains("not a folder"));
}

#[test]
fn with_no_game_named_it_takes_those_that_differ_from_the_default_branch() {
    let scratch = Scratch::with_games(&["games/a", "games/b", "games/é c"]);
    scratch.write("tuning.ts", "export const SPEED = 1;");
    scratch.write("games/b/rules.ts", &format!("import '../../tuning';\n{}", rules("")));
    let all = ["a", "b", "é c"];
    assert_eq!(checked(&scratch, &[]), all, "there is no git");

    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args.split(' '));
        assert!(git.current_dir(scratch.path("")).output().unwrap().status.success(), "{args}");
    };
    ["init -b main", "add .", "commit -m first", "switch -c work"].into_iter().for_each(git);
    assert_eq!(checked(&scratch, &[]), all, "nothing has changed");

    scratch.write("games/é c/notes.txt", "new");
    assert_eq!(checked(&scratch, &[]), ["é c"]);
    ["add .", "commit -m second"].into_iter().for_each(git);
    scratch.write("tuning.ts", "export const SPEED = 2;");
    assert_eq!(checked(&scratch, &[]), ["b", "é c"]);
    assert_eq!(checked(&scratch, &["games"]), all);
}

#[test]
fn a_missing_browser_or_live_site_is_named() {
    let scratch = Scratch::with_games(&["dots"]);
    let mut command = scratch.command(&["check", "dots", "--ticks", "100"]);
    let output = command.env("CHROMIUM", "no-such-browser").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot start no-such-browser"));
    scratch.run(&["check", "dots", "--ticks", "100", "--live"]).failed_with("public-url");
    scratch.run(&["load", "dots", "--players", "1", "--live"]).failed_with("public-url");
    scratch.run(&["check", "dots", "--url", "dots.example"]).failed_with("not a web address");
}

#[test]
fn load_plays_on_the_dev_server_and_on_the_live_site_only_when_asked() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_live, live) = scratch.host("serve", "dots");
    let site = live.trim_end_matches("dots/");
    scratch.write("dots/tickroom.toml", &format!("public-url = '{site}'"));
    let played = |extra: &[&str]| {
        let args = ["load", "dots", "--players", "2", "--warmup", "0", "--seconds", "0.2"];
        let finished = scratch.run(&[&args, extra].concat());
        assert!(finished.status.success(), "{}", finished.stderr);
        finished.stderr
    };
    assert!(played(&[]).contains("on a server of its own"));
    let (_dev, dev) = scratch.host("dev", "dots");
    assert!(played(&[]).contains(&format!("{dev}, on the running dev server")));
    assert!(played(&["--live"]).contains(&format!("{live}, on the live site")));
}

#[test]
fn every_template_passes_headless() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
    let finished = Scratch::new().run(&["check", examples, "--headless", "--ticks", "1200"]);
    assert!(finished.stdout.contains("knight passed"), "{}", finished.stdout);
    assert!(finished.status.success(), "{}", finished.stdout);
}

#[test]
fn a_command_that_no_rule_takes_is_a_problem() {
    let scratch = Scratch::with_games(&["dots"]);
    let game =
        scratch.read("dots/game.ts").replace("seats: 4,", "seats: 4, commands: { pinch: {} },");
    scratch.write("dots/game.ts", &game);
    assert_eq!(check(&scratch, &["dots"])["games"][0]["problems"][0]["code"], "unhandled");
}
