//! Answers and their prices follow from the room's state, whatever the engine has kept.

use super::YARD;
use crate::harness::{Game, Room};

/// Crates come, go, move and turn, and the goal moves in some ticks and not in others. Each dot
/// prints all that it is told, with what that cost.
const BUSY: &str = "
    start(world) {
      for (let n = 0; n < 6; n++) world.spawn('dot', v(n * 6 - 17, 5));
      world.spawn('ox', v(12, 0));
    },
    tick(world) {
      const anywhere = () => v(world.random() * 40 - 20, world.random() * 20 - 10);
      const crates = world.all('crate');
      const roll = Math.floor(world.random() * 7);
      if (roll === 0 || crates.length < 4) world.spawn('crate', anywhere());
      else if (roll === 1) world.despawn(world.pick(crates));
      else if (roll === 2) world.pick(crates).heading += 0.7;
      else if (roll === 3) world.slide(world.pick(crates), v(0.3, -0.2));
      else if (roll === 4) world.place(world.all('ox')[0], anywhere());
      if (world.random() < 0.5) world.place(world.pick(world.all('dot')), anywhere());
    },
    kinds: {
      dot: {
        tick(self, world) {
          const flow = world.flow(self, 'ox');
          const route = world.route(self, world.all('crate')[0] ?? v(0, 0), { cell: 1 });
          console.log(flow, route, world.unitsLeft);
          world.slide(self, vec.scale(flow.direction, 0.3));
        },
      },
    },";

#[test]
fn a_room_that_is_restored_before_every_tick_gets_and_pays_the_same() {
    let build = Game { rules: BUSY, ..YARD }.build();
    let mut warm = Room::new(&build, 3);
    for _ in 0..120 {
        let mut cold = warm.restored(&build).unwrap();
        let lines = warm.tick();
        assert!(lines.len() == 6 && lines.iter().all(|line| line.contains("points")), "{lines:?}");
        assert_eq!(lines, cold.tick());
        assert_eq!(warm.simulation.output().work.rules, cold.simulation.output().work.rules);
        assert_eq!(warm.simulation.world().hash(), cold.simulation.world().hash());
    }
}

/// What the last of three handlers in a tick is told and charged, after the second has run `code`.
fn after(first: &str, code: &str) -> String {
    let rules = format!(
        "start(world) {{ world.spawn('hero2'); world.spawn('dot', v(-3, 2)); }},
         kinds: {{
           hero2: {{ tick(_, world) {{ const [dot] = world.all('dot'); {first} }} }},
           dot: {{ tick(dot, world) {{ {code} }} }},
         }},
         tick(world) {{ console.log(world.flow(world.all('dot')[0], v(10, 0)), world.unitsLeft); }},"
    );
    let declares = YARD.declares.replace("hero: { player: true,", "hero2: {");
    Game { declares: &declares, rules: &rules, ..YARD }.open().tick().remove(0)
}

#[test]
fn an_undone_handler_leaves_no_trace_in_a_field() {
    let blocks = "world.spawn('crate', v(4.6, 6.3)); world.flow(dot, v(10, 0));";
    assert_eq!(after("", &format!("{blocks} throw 1;")), after("", ""));
    assert_ne!(after("", blocks), after("", ""));

    let opens = "world.flow(world.spawn('dot', v(12, 0)), v(10, 0));";
    let spreads = "world.flow(world.spawn('dot', v(-19, -9)), v(10, 0));";
    assert_eq!(after(opens, &format!("{spreads} throw 1;")), after(opens, ""));
    assert_ne!(after(opens, spreads), after(opens, ""));
}

#[test]
fn an_answer_does_not_depend_on_who_asked_before() {
    let answer = |line: String| line.rsplit_once(' ').unwrap().0.to_owned();
    let spreads = "world.flow(world.spawn('dot', v(-19, -9)), v(10, 0));";
    assert_eq!(answer(after(spreads, "")), answer(after("", "")));
}

#[test]
fn a_crowd_pays_for_its_field_once_and_by_how_far_it_stands() {
    let helpers = format!(
        "{} function cost(world, work) {{ const had = world.unitsLeft; work(); return had - world.unitsLeft; }}",
        YARD.helpers
    );
    Game { helpers: &helpers, ..YARD }.check(&[
        ("cost(world, () => world.flow(self, v(2, 0))) < 2000", "true"),
        ("cost(world, () => world.flow(self, v(19, 0))) > 2000", "true"),
        ("world.flow(self, v(19, 0)); cost(world, () => world.flow(self, v(19, 0))) < 150", "true"),
    ]);
}

#[test]
fn searches_that_find_nothing_are_paid_for_until_the_handler_is_stopped() {
    for call in ["route(dot, v(n, 9e5))", "flow(dot, v(n, 9e5))"] {
        let rules = format!(
            "tick(world) {{
               const dot = world.spawn('dot');
               world.spawn('keep', v(0, 9));
               for (let n = 0; ; n++) console.log(world.{call}.reaches);
             }}"
        );
        let lines = Game { rules: &rules, map: "", ..YARD }.open().tick();
        let (stop, answers) = lines.split_last().unwrap();
        assert!(stop.contains("with its work units spent"), "{lines:?}");
        assert!((1..=4).contains(&answers.len()) && answers[0] == "false", "{lines:?}");
    }
}

#[test]
fn a_heap_of_solid_entities_makes_a_search_cost_more() {
    let cost = |crates: u32| {
        let rules = format!(
            "start(world) {{ for (let n = 0; n < {crates}; n++) world.spawn('crate', v(2, 0)); }},
             tick(world) {{
               world.route(world.spawn('ox', v(-2, 0)), v(10, 0));
               console.log(1e6 - world.unitsLeft - 10 * {crates});
             }}"
        );
        Game { rules: &rules, ..YARD }.open().tick()[0].parse::<u32>().unwrap()
    };
    assert!(cost(2000) > 10 * cost(1));
}
