//! `tickroom.toml`, and the variables and flags that override it.

use crate::support::{Running, Scratch, get};

const FILE: &str = "games/tickroom.toml";

fn site(config: &str) -> Scratch {
    let scratch = Scratch::with_games(&["games/dots"]);
    scratch.write(FILE, config);
    scratch
}

fn serve(scratch: &Scratch, variables: &[(&str, &str)], flags: &[&str]) -> Running {
    let mut command = scratch.command(&[&["serve", "games"], flags].concat());
    Running::start(command.envs(variables.iter().copied()))
}

#[test]
fn a_flag_overrides_a_variable_which_overrides_the_file() {
    let scratch = site("\u{feff}# Windows\r\nlisten = 0\r\npublic-url = 'https://file.test/a'\r\n");
    let variable = [("TICKROOM_PUBLIC_URL", "https://variable.test")];
    for (variables, flags, expected) in [
        (&[][..], &[][..], "https://file.test/a/"),
        (&[("TICKROOM_PUBLIC_URL", "")], &[], "https://file.test/a/"),
        (&variable, &[], "https://variable.test/"),
        (&variable, &["--public-url", "https://flag.test"], "https://flag.test/"),
    ] {
        let printed = serve(&scratch, variables, flags).stdout.next_with("public ");
        assert_eq!(printed, format!("public {expected}dots/"));
    }
}

#[test]
fn lists_switches_and_global_options_are_keys_too() {
    let scratch = site(
        "listen = 0\nlog-format = 'json'\nallow-passkeys = false\nmax-rooms = 1_000\n\
         game-host = ['one=a.test', 'two=b.test']",
    );
    for (variables, flags, last) in [
        (&[][..], &[][..], "two"),
        (&[("TICKROOM_GAME_HOST", "three=a.test, four=b.test")], &[], "four"),
        (&[], &["--game-host", "five=a.test"], "five"),
    ] {
        let line = serve(&scratch, variables, flags).stderr.next_with(&format!("names `{last}`"));
        assert!(line.starts_with('{'), "{line}");
    }
    let switched_on = serve(&scratch, &[("TICKROOM_ALLOW_PASSKEYS", "1")], &[]);
    switched_on.stderr.next_with("TICKROOM_ALLOW_PASSKEYS: `allow-passkeys` also needs");
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    for (line, expected) in [
        ("max_room = 5", "there is no key `max_room`; the nearest is `max-rooms`"),
        ("port = 80", "there is no key `port`; the nearest is `listen`"),
        ("config = 'other.toml'", "there is no key `config`"),
        ("[jwt]\nissuer = 'a'", "`jwt` is a section"),
        ("workers = 'many'", "`workers` has a wrong value: give a whole number"),
        ("workers = [1, 2]", "`workers` has a wrong value: give one"),
        ("max-load = 101", "`max-load` has a wrong value: 101 is not in 1..=100"),
        ("data = ''", "`data` has a wrong value: it is empty"),
        ("log-format = 'xml'", "`log-format` has a wrong value: give text or json"),
        ("trust-proxy = ['::1', 'nginx']", "`trust-proxy` has a wrong value: give an IP address"),
        ("allow-passkeys = 'maybe'", "`allow-passkeys` has a wrong value: give true or false"),
        ("public-url = 'example.com'", "`public-url` has a wrong value: give an address"),
        ("database = 'mysql://me:hunter2@db'", "`database` has a wrong value: a database is a URL"),
        ("database = postgres://me:hunter2@db", "this is not valid TOML"),
        ("listen = 1", "this is not valid TOML: duplicate key"),
        ("turn = 'turn:a.test'", "`turn` also needs `turn-secret-file`"),
    ] {
        let failed = site(&format!("# é\r\nlisten = 0\r\n{line}\r\n")).run(&["serve", "games"]);
        failed.failed_with(&format!("tickroom.toml:3: {expected}"));
        assert!(!failed.stderr.contains("hunter2"), "{}", failed.stderr);
    }
    let twice = site("max_room = 5\nlisen = 0").run(&["serve", "games"]);
    twice.failed_with("tickroom.toml:1: there is no key `max_room`");
    twice.failed_with("tickroom.toml:2: there is no key `lisen`");
    site("").run(&["serve", "games", "--config", "none.toml"]).failed_with("none.toml");
    let flagged = site("").run(&["serve", "games", "--database", "mysql://me:hunter2@db"]);
    flagged.failed_with("a database is a URL");
    assert!(!flagged.stderr.contains("hunter2"), "{}", flagged.stderr);
}

#[test]
fn a_misspelt_variable_is_told_from_those_that_others_set() {
    let scratch = site("listen = 0");
    for (variable, expected) in [
        (
            ("TICKROOM_LISEN", "0"),
            "TICKROOM_LISEN sets nothing; the nearest variable is TICKROOM_LISTEN",
        ),
        (("TICKROOM_WORKERS", "0"), "TICKROOM_WORKERS: `workers` has a wrong value"),
    ] {
        let mut refused = serve(&scratch, &[variable], &[]);
        refused.stderr.next_with(expected);
        assert!(!refused.child.wait().unwrap().success());
    }

    let others = [
        ("TICKROOM_TOKEN", "a"),
        ("TICKROOM_PORT", "tcp://10.0.0.1:7420"),
        ("TICKROOM_ADMIN_PORT", "tcp://10.0.0.1:7421"),
        ("TICKROOM_PORT_7420_TCP_ADDR", "10.0.0.1"),
        ("TICKROOM_SERVICE_HOST", "10.0.0.1"),
        ("TICKROOM_COLOUR", "teal"),
    ];
    let mut server = serve(&scratch, &others, &[]);
    server.stdout.next_with("http://");
    server.child.kill().unwrap();
    let log = server.stderr.rest();
    assert!(log.contains("TICKROOM_COLOUR sets nothing"), "{log}");
    assert_eq!(log.matches("sets nothing").count(), 1, "{log}");
}

#[test]
fn a_flag_may_need_what_the_file_has_whose_paths_start_from_its_own_folder() {
    let scratch = site("wrong = 'and not read'");
    scratch.write("etc/site.toml", "listen = 0\ndata = 'state'\nturn-secret-file = 'turn'");
    scratch.write("etc/turn", "a secret");
    let turn = ["--turn", "turn:a.test"];
    serve(&scratch, &[("TICKROOM_CONFIG", "etc/site.toml")], &turn).stdout.next_with("http://");
    assert!(scratch.path("etc/state/tickroom.db").exists());
    scratch.run(&["backup", "games", "--config", "etc/site.toml", "--out", "copy"]).succeeded();
}

#[test]
fn the_other_commands_find_the_data_folder_that_the_file_names() {
    let scratch = site("listen = 0\ndata = '../state'");
    let server = serve(&scratch, &[], &[]);
    server.stderr.next_with("listening on");

    scratch.run(&["deploy", "games"]).succeeded();
    scratch.run(&["deploy", "games/dots"]).succeeded();
    assert!(scratch.run(&["console", "games"]).succeeded().contains("#sign-in="));
    scratch.run(&["backup", "games", "--out", "copy"]).succeeded();
    // The folder is in use, so this ends before it connects to anything.
    let moving = scratch.run(&["move", "games", "--database", "postgres://me@127.0.0.1/none"]);
    moving.failed_with("stop that server first");
    assert!(!scratch.path("games/.tickroom").exists());
}

#[test]
fn the_file_is_neither_served_nor_exported_nor_deployed() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("dots/tickroom.toml", "listen = 0 # hunter2");
    scratch.write("dots/index.html", "<a href='tickroom.toml'></a>");
    let server = scratch.start(&["serve", "dots"]);
    assert_eq!(get(&format!("{}tickroom.toml", server.stdout.next_with("http://"))).0, 404);

    scratch.run(&["export", "dots", "--out", "site"]).succeeded();
    assert!(
        scratch.path("site/index.html").exists() && !scratch.path("site/tickroom.toml").exists()
    );
    let archive = tickroom_rules::Build::load(&scratch.path("dots")).unwrap().archive();
    assert!(!String::from_utf8_lossy(&archive).contains("hunter2"));

    scratch.write("dots/site.txt", "listen = 0");
    scratch.run(&["serve", "dots", "--config", "dots/site.txt"]).failed_with("would be served");
}
