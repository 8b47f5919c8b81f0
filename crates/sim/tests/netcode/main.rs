//! Hosts and replicas playing real games over simulated links.

mod actions;
mod claims;
mod commands;
mod convergence;
mod drawing;
mod feel;
mod fuzzing;
mod input;
mod reconnecting;
mod rewind;
mod saves;
mod seats;
mod secrets;
mod space;

use std::path::Path;
use std::sync::LazyLock;

use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

static WALK: LazyLock<Build> = LazyLock::new(|| game("walk"));
static CHURN: LazyLock<Build> = LazyLock::new(|| game("churn"));
static DUEL: LazyLock<Build> = LazyLock::new(|| game("duel"));
static YARD: LazyLock<Build> = LazyLock::new(|| game("yard"));
static SECRETS: LazyLock<Build> = LazyLock::new(|| game("secrets"));

/// `duel`, with one change to its declarations.
fn duel_with(from: &str, to: &str) -> Build {
    let declarations = include_str!("games/duel/game.ts");
    assert!(declarations.contains(from));
    let files = [
        ("game.ts", &*declarations.replace(from, to)),
        ("steps.ts", include_str!("games/duel/steps.ts")),
        ("rules.ts", include_str!("games/duel/rules.ts")),
        ("map.json", include_str!("games/duel/map.json")),
    ];
    Build::from_files(&files).unwrap()
}

fn game(name: &str) -> Build {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/netcode/games").join(name);
    Build::load(&dir).unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

/// A room of `walk` in which this many players have settled in.
fn walkers<const N: usize>(seed: u64, link: Conditions) -> (Sim<'static>, [Who; N]) {
    settled(&WALK, seed, link)
}

fn settled<const N: usize>(build: &Build, seed: u64, link: Conditions) -> (Sim<'_>, [Who; N]) {
    let mut sim = Sim::new(build, seed);
    let players = [(); N].map(|()| sim.join(link));
    sim.run_ms(4000);
    (sim, players)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, within: f64) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}
