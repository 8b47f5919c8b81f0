//! Characters in 3D: ramps, steps, ledges and floors above one another.

use crate::harness::Game;

/// A deck 3 m up covers the origin, with stairs to it from the east. A ramp of two triangles leads
/// to a terrace in the west. A block in the north is too high to step on to.
const HOUSE: Game = Game {
    declares: "
        dimensions: 3,
        kinds: {
          hero: { player: true, body: { capsule: { radius: 0.4, height: 1.8 }, character: true } },
          robot: { body: { box: [0.8, 1, 0.8], character: true } },
          plank: { body: { box: [2, 0.2, 6], solid: true } },
          drone: { body: { sphere: 0.3 } },
        },",
    rules: "join: () => ({ kind: 'hero', at: v(0, 0.91, 0) }),",
    map: r#"{
        "bounds": { "min": [-14, 0, -10], "max": [14, 9, 10] },
        "boxes": [
          { "at": [0, 2.9, 0], "size": [6, 0.2, 4] },
          { "at": [0, 1.5, 8], "size": [4, 3, 4] },
          { "at": [0, 0.3, -7], "size": [4, 0.6, 4] },
          { "at": [-12, 1, 0], "size": [4, 2, 4] },
          STAIRS
        ],
        "meshes": [{
          "points": [[-10, 2, -1], [-10, 2, 1], [-6, 0, 1], [-6, 0, -1]],
          "triangles": [[0, 1, 2], [0, 2, 3]]
        }]
    }"#,
    helpers: "
        import { vec3 } from 'tickroom';
        const v = (x, y, z) => ({ x, y, z });
        const whole = ({ x, y, z }) => [x, y, z].map((n) => Math.round(n) + 0);
        const stride = (world, body, way) => world.slide(body, { ...vec3.limit(way, 0.2), y: -0.1 });
        function along(world, body, to) {
          const { points, reaches } = world.route(body, to);
          for (const point of points) {
            const left = () => vec3.flat(vec3.sub(point, body.pos));
            for (let n = 0; n < 200 && vec3.length(left()) > 0.02; n++) stride(world, body, left());
          }
          return [...whole(body.pos), reaches];
        }
        function drift(world, body, to) {
          for (let n = 0; n < 200 && world.flow(body, to).distance > 0.2; n++) {
            stride(world, body, world.flow(body, to).direction);
          }
          return whole(body.pos);
        }",
    steps: "",
};

#[test]
fn a_character_takes_stairs_and_ramps_to_other_floors() {
    let stair = |n: u8| {
        let (x, height) = (3.15 + 0.3 * f64::from(n), 2.75 - 0.25 * f64::from(n));
        format!(r#"{{ "at": [{x}, {}, 0], "size": [0.3, {height}, 2] }}"#, height / 2.0)
    };
    let map = HOUSE.map.replace("STAIRS", &(0..11).map(stair).collect::<Vec<_>>().join(","));
    Game { map: &map, ..HOUSE }.check(&[
        ("world.route(self, v(1, 0, 3)).points.length", "1"),
        ("along(world, self, v(0, 3, 0))", "[0,4,0,true]"),
        ("drift(world, self, v(0, 3, 0))", "[0,4,0]"),
        ("along(world, self, v(-12, 2, 0))", "[-12,3,0,true]"),
        ("drift(world, self, v(-12, 5, 0))", "[-12,3,0]"),
        ("world.place(self, v(0, 4.5, 0)); along(world, self, v(0, 0, 0))", "[0,1,0,true]"),
        ("world.place(self, v(0, 4.5, 0)); drift(world, self, v(0, 0, 0))", "[0,1,0]"),
        ("along(world, world.spawn('robot', v(0, 0.6, 3)), v(0, 3, 0))", "[0,4,0,true]"),
        ("world.route(self, v(0, 0.6, -7)).reaches", "false"),
        ("world.route(self, v(0, 3, 8)).reaches", "false"),
        ("world.spawn('plank', v(0, 2.9, 4)); along(world, self, v(0, 3, 8))", "[0,4,8,true]"),
        ("world.route(world.spawn('drone'), self)", "throws 3D for a body with `character`"),
    ]);
}
