//! Hosts and replicas playing real games over simulated links.

mod agents;
mod claims;
mod drawing;
mod election;
mod feel;
mod fuzzing;
mod own_timeline;
mod picks;
mod replays;
mod saves;
mod seats;
mod solo;
mod space;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tickroom_rules::Build;

/// Runs the same scenarios with the gate beside the host, and through gates on other threads.
macro_rules! routed {
    ($name:ident, $route:ident) => {
        #[path = "."]
        #[allow(clippy::duplicate_mod)]
        mod $name {
            mod actions;
            mod chat;
            mod commands;
            mod convergence;
            mod input;
            mod interest;
            mod reconnecting;
            mod rewind;
            mod roster;
            mod secrets;
            mod turns;

            use tickroom_rules::Build;
            use tickroom_sim::{Conditions, Route, Sim, Who};

            fn new_sim(build: &Build, seed: u64) -> Sim<'_> {
                Sim::routed(build, seed, Route::$route)
            }

            /// A room of `walk` in which this many players have settled in.
            pub fn walkers<const N: usize>(
                seed: u64,
                link: Conditions,
            ) -> (Sim<'static>, [Who; N]) {
                settled(&crate::WALK, seed, link)
            }

            pub fn settled<const N: usize>(
                build: &Build,
                seed: u64,
                link: Conditions,
            ) -> (Sim<'_>, [Who; N]) {
                let mut sim = new_sim(build, seed);
                let players = [(); N].map(|()| sim.join(link));
                sim.run_ms(4000);
                (sim, players)
            }
        }
    };
}

routed!(directly, Direct);
routed!(through_gates, ThroughGates);
use directly::{settled, walkers};

static WALK: LazyLock<Build> = LazyLock::new(|| game("walk"));
static CHURN: LazyLock<Build> = LazyLock::new(|| game("churn"));
static DUEL: LazyLock<Build> = LazyLock::new(|| game("duel"));
static YARD: LazyLock<Build> = LazyLock::new(|| game("yard"));
static PLAINS: LazyLock<Build> = LazyLock::new(|| game("plains"));
static SECRETS: LazyLock<Build> = LazyLock::new(|| game("secrets"));

/// A game of these declarations and rules alone.
fn written(declares: &str, rules: &str) -> Build {
    let game = format!(
        "import {{ defineGame, f }} from 'tickroom'; export const game = defineGame({{ {declares} }});"
    );
    let rules =
        format!("import {{ game }} from './game'; export default game.rules({{ {rules} }});");
    Build::from_files(&[("game.ts", &game), ("rules.ts", &rules)])
        .unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

/// `duel`, with one change to its declarations.
fn duel_with(from: &str, to: &str) -> Build {
    game_with("duel", from, to)
}

/// A game with these declarations in place of any that it has of the same names.
fn game_and(name: &str, declarations: &str) -> Build {
    edited(name, |text| format!("{}{declarations}}});", text.strip_suffix("});\n").unwrap()))
}

fn game_with(name: &str, from: &str, to: &str) -> Build {
    edited(name, |text| {
        assert!(text.contains(from));
        text.replace(from, to)
    })
}

fn edited(name: &str, edit: impl Fn(String) -> String) -> Build {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        let (file, text) = (
            entry.file_name().into_string().unwrap(),
            std::fs::read_to_string(entry.path()).unwrap(),
        );
        let text = if file == "game.ts" { edit(text) } else { text };
        (file, text)
    };
    let files: Vec<_> = std::fs::read_dir(folder(name)).unwrap().map(read).collect();
    let files: Vec<_> = files.iter().map(|(file, text)| (file.as_str(), text.as_str())).collect();
    Build::from_files(&files).unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/netcode/games").join(name)
}

fn game(name: &str) -> Build {
    Build::load(&folder(name)).unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, within: f64) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}
