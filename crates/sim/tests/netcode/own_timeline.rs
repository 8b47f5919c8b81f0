//! Steps that wait for their input.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_room::replay::Rerun;
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

use crate::settled;

const GAME: &str = "import { defineGame, f } from 'tickroom';
export const game = defineGame({
  seats: 2, tickRate: 60, replays: true, rounds: { seconds: 12 },
  kinds: { well: {
    player: true, timeline: 'own', input: { drop: f.press() },
    fields: { steps: f.u32(), last: f.u32(), skips: f.u32(), drops: f.u32(), landed: f.u32() },
  } },
});";
/// `landed` depends on the very tick of each drop.
const STEPS: &str = "import { game } from './game';
export default game.steps({ well(self, input, world) {
  if (self.last > 0 && world.tick !== self.last + 1) self.skips++;
  self.last = world.tick;
  self.steps++;
  if (input.drop) { self.drops++; self.landed = (self.landed * 31 + world.tick) % 1000003; }
} });";
const RULES: &str = "import { game } from './game';
export default game.rules({ join: () => ({ kind: 'well' }) });";

fn wells() -> Build {
    Build::from_files(&[("game.ts", GAME), ("steps.ts", STEPS), ("rules.ts", RULES)])
        .unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

fn tap(sim: &mut Sim, who: Who) {
    sim.input(who, &[("drop", 1.0)]);
    sim.input(who, &[("drop", 0.0)]);
    sim.run_ms(60);
}

#[test]
fn no_stall_changes_what_the_player_saw_and_the_round_reruns() {
    let build = wells();
    for seed in 0..4 {
        let link = Conditions::round_trip(30 + 40 * seed as i64).jitter(30);
        let ((mut sim, [ada]), mut random) =
            (settled(&build, seed, link), ChaCha8Rng::seed_from_u64(seed));
        let (body, mut taps) = (sim.body(ada), 0.0);
        for stall_ms in [500, 150, 700, 500] {
            sim.stall(ada, stall_ms);
            for _ in 0..random.random_range(1..7) {
                tap(&mut sim, ada);
                taps += 1.0;
                assert_eq!(sim.drawn(ada, body, "drops"), taps);
            }
            let seen = sim.drawn(ada, body, "landed");
            for _ in 0..100 {
                sim.run_ms(20);
                assert_eq!(sim.drawn(ada, body, "landed"), seen);
            }
            assert_eq!(sim.truth(body, "landed"), seen);
        }
        assert_eq!(sim.truth(body, "skips"), 0.0);

        let replay = &sim.recordings[0].replay;
        let mut rerun = Rerun::new(build.schema.clone(), build.runner(), replay).unwrap();
        while rerun.tick().unwrap().is_some() {}
        assert_eq!(rerun.simulation().world().hash(), replay.hash);
    }
}

#[test]
fn a_step_waits_two_seconds_at_most_and_none_runs_early_or_twice() {
    let build = wells();
    let (mut sim, [ada, _]) = settled(&build, 1, Conditions::round_trip(40));
    let body = sim.body(ada);
    let behind = |sim: &Sim| f64::from(sim.host.world().tick().0) - sim.truth(body, "last");
    sim.stall_upwards(ada, 2800);
    let mut furthest: f64 = 0.0;
    for _ in 0..400 {
        sim.run_ms(10);
        assert!(behind(&sim) >= 0.0);
        furthest = furthest.max(behind(&sim));
    }
    assert_eq!((furthest, behind(&sim), sim.truth(body, "skips")), (120.0, 0.0, 0.0));
}
