//! Hosts and replicas playing real games over simulated links.

mod commands;
mod convergence;
mod drawing;
mod fuzzing;
mod input;
mod reconnecting;
mod saves;
mod seats;

use std::path::Path;
use std::sync::LazyLock;

use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

static WALK: LazyLock<Build> = LazyLock::new(|| game("walk"));
static CHURN: LazyLock<Build> = LazyLock::new(|| game("churn"));

fn game(name: &str) -> Build {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/netcode/games").join(name);
    Build::load(&dir).unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

/// A room of `walk` in which this many players have settled in.
fn walkers<const N: usize>(seed: u64, link: Conditions) -> (Sim<'static>, [Who; N]) {
    let mut sim = Sim::new(&WALK, seed);
    let players = [(); N].map(|()| sim.join(link));
    sim.run_ms(4000);
    (sim, players)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, within: f64) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}
