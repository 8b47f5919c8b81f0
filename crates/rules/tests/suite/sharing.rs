//! Rooms that share a VM cannot tell, and cannot reach each other through it.

use tickroom_engine::Simulation;

use crate::{assert_has, build, evaluate, tick};

const GAME: &str = "import { defineGame, f } from 'tickroom';
export const game = defineGame({
  seats: 1,
  shared: { rolls: f.list(f.struct({ pips: f.u8() }), 500) },
  kinds: { red: { fields: { age: f.u8() } }, blue: { fields: { name: f.text(9), age: f.fix() } } },
});";

/// Rooms with other seeds give the same ids to other kinds, and now and then break the VM.
const RULES: &str = "export default {
  tick(world) {
    world.spawn(world.pick(['red', 'blue']), { x: world.random(), y: 0 });
    for (const thing of [...world.all('red'), ...world.all('blue')]) {
      thing.age += 1.5;
      if (world.random() < 0.2) world.despawn(thing);
    }
    world.shared.rolls.push({ pips: world.random() * 6 });
    if (world.random() < 0.05) for (let text = 'x'; ; text += text) text.at(-1);
  },
};";

#[test]
fn rooms_that_share_a_vm_play_as_they_would_alone() {
    let build = build(&[("game.ts", GAME), ("rules.ts", RULES)]).unwrap();
    let room = |runner, seed| Simulation::new(build.schema.clone(), runner, [seed; 32]);
    let mut rooms =
        [1, 2, 3].map(|seed| (room(build.shared_runner(), seed), room(build.runner(), seed)));
    for _ in 0..30 {
        for (sharing, alone) in &mut rooms {
            assert_eq!(tick(sharing).is_empty(), tick(alone).is_empty());
            assert_eq!(sharing.world().hash(), alone.world().hash());
        }
    }
    assert_ne!(rooms[0].0.world().hash(), rooms[1].0.world().hash());
}

#[test]
fn a_key_made_at_run_time_cannot_change_the_languages_own_objects() {
    for owner in ["{}", "[]", "new Map()", "[].values()", "new Error()"] {
        let write = format!("(({owner})[['__pro', 'to__'].join('')].leak = 1)");
        assert_has(&evaluate("", &write), &["threw", "not extensible"]);
    }
}

#[test]
fn objects_may_still_use_the_names_that_they_inherit() {
    let module = "class Foul extends Error { constructor() { super('out'); this.name = 'Foul'; } }
        function count(words) { const seen = {}; for (const word of words) seen[word] = 1; return seen; }";
    let printed = evaluate(module, "[String(new Foul()), count(['constructor', 'valueOf'])]");
    assert_eq!(printed, r#"["Foul: out",{"constructor":1,"valueOf":1}]"#);
}
