//! Bodies meet imported maps where the editor shows them.

use serde_json::{Value, json};
use tickroom_rules::Build;

use super::{folder, game, saved_text};
use crate::{assert_has, simulate, tick};

/// What `script` returns, to the centimetre. `push` slides a ball and gives where it ends.
fn play(declarations: &str, script: &str) -> Value {
    let rules = format!(
        "export default {{ start(world) {{
            const push = (pos, delta) => {{
                const ball = world.spawn('ball', pos);
                world.slide(ball, delta);
                return {{ ...ball.pos }};
            }};
            const round = (_, it) => (typeof it === 'number' ? Math.round(it * 100) / 100 : it);
            console.log(JSON.stringify({script}, round));
        }} }};"
    );
    let dir = folder(&[("game.ts", game(declarations)), ("rules.ts", rules)]);
    let build = Build::load(dir.path()).unwrap_or_else(|error| panic!("{}", error.render_plain()));
    let printed = tick(&mut simulate(&build));
    serde_json::from_str(&printed).expect(&printed)
}

#[test]
fn a_body_meets_a_tiled_map() {
    let seen = play(
        "map: './level.tmx', kinds: { ball: { body: { circle: 0.25 } } }",
        "{
            floor: push(world.spots('start')[0], { x: 0, y: 5 }),
            post: push({ x: 7, y: 4 }, { x: 5, y: 0 }),
            edge: push({ x: 2, y: 4 }, { x: -5, y: 0 }),
            turned: world.ray({ x: 9, y: 3 }, { x: 0, y: -1 }, 5).normal,
            ramp: world.ray({ x: 0.5, y: 0.1 }, { x: 0, y: 1 }, 5).at,
            water: [10, 8].map((x) => world.inZone('water', { x, y: 5.5 })),
        }",
    );
    let expected = json!({
        "floor": { "x": 1.5, "y": 5.75 },
        "post": { "x": 9, "y": 4 },
        "edge": { "x": 0.25, "y": 4 },
        "turned": { "x": -0.5, "y": 0.87 },
        "ramp": { "x": 0.5, "y": 0.75 },
        "water": [true, false]
    });
    assert_eq!(seen, expected);
}

#[test]
fn a_body_meets_a_gltf_map() {
    let seen = play(
        "map: './level.glb', dimensions: 3, kinds: { ball: { body: { sphere: 0.5 } } }",
        "{
            floor: push(world.spots('start')[1], { x: 0, y: -5, z: 0 }),
            mirrored: push({ x: 5, y: 1, z: -9 }, { x: 0, y: 0, z: 9 }),
            statue: push({ x: -9, y: 1, z: 0 }, { x: 9, y: 0, z: 0 }),
            bush: push({ x: -3, y: 1, z: -8 }, { x: 6, y: 0, z: 0 }),
            hill: [2.9, 3.1].map((y) => world.inZone('hill', { x: 6.5, y, z: 6.2 })),
            goal: [1.95, 2.05].map((along) => world.inZone('goal', {
                x: 0.8601 * along, y: 1 - 0.1987 * along, z: 6 - 0.4699 * along,
            })),
        }",
    );
    let expected = json!({
        "floor": { "x": 2, "y": 0.5, "z": -3 },
        "mirrored": { "x": 5, "y": 1, "z": -5 },
        "statue": { "x": -6, "y": 1, "z": 0 },
        "bush": { "x": 3, "y": 1, "z": -8 },
        "hill": [true, false],
        "goal": [true, false]
    });
    assert_eq!(seen, expected);
}

#[test]
fn the_engine_blames_the_object_that_it_refuses() {
    let level = saved_text("level.tmx").replace(
        r#"<polyline points="0,0 16,0 16,8"/>"#,
        r#"<polygon points="0,0 9,9 9,0 0,20"/>"#,
    );
    let dir = folder(&[("game.ts", game("map: './a.tmx'")), ("a.tmx", level)]);
    let error = Build::load(dir.path()).unwrap_err().render_plain();
    assert_has(&error, &[r#"a.tmx: object 3 in the layer "Walls""#, "cross"]);
}
