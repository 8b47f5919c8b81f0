//! What `docs/crowds.md` promises of `route` and `flow`.

mod charges;
mod floors;
mod mazes;

use crate::harness::Game;

/// `along` and `drift` move a body as a game would, and say whether it ends up at a point.
const HELPERS: &str = "
    import { vec } from 'tickroom';
    const v = (x, y) => ({ x, y });
    const about = (n) => Math.round(n * 10) / 10 + 0;
    const end = ({ points, reaches }) => [about(points.at(-1).x), about(points.at(-1).y), reaches];
    function along(world, body, points) {
      for (const point of points) {
        for (let left = 400; left > 0 && vec.distance(body.pos, point) > 0.02; left--) {
          world.slide(body, vec.limit(vec.sub(point, body.pos), 0.2));
        }
        if (vec.distance(body.pos, point) > 0.02) return false;
      }
      return true;
    }
    function drift(world, body, goal, options) {
      for (let left = 600; left > 0; left--) {
        const { direction, distance } = world.flow(body, goal, options);
        if (distance < 0.2) return true;
        world.slide(body, vec.scale(direction, 0.2));
      }
      return false;
    }";

/// The hero is at the origin. To the east is a wall with a door at y = 6.3 that only just fits it,
/// and to the west a closed pen.
const YARD: Game = Game {
    declares: "
        kinds: {
          hero: { player: true, body: { circle: 0.5 } },
          ox: { body: { circle: 1 } },
          dot: {},
          crate: { body: { box: [1, 3], solid: true, turns: true } },
          keep: { body: { box: [6, 6], solid: true } },
          jumper: { body: { circle: 0.5, character: { up: '+y' } } },
        },",
    rules: "join: () => ({ kind: 'hero' }),",
    map: r#"{
        "bounds": { "min": [-20, -10], "max": [20, 10] },
        "polylines": [
          { "points": [[5, -10], [5, 5.7]] },
          { "points": [[5, 6.9], [5, 10]] },
          { "points": [[-10, -3], [-16, -3], [-16, 3], [-10, 3], [-10, -3]] }
        ],
        "boxes": [{ "at": [0, -7], "size": [4, 2] }]
    }"#,
    helpers: HELPERS,
    steps: "",
};

#[test]
fn a_route_is_straight_where_it_can_be_and_fits_the_body() {
    YARD.check(&[
        ("world.route(self, v(3, 4))", r#"{"points":[{"x":3,"y":4}],"distance":5,"reaches":true}"#),
        ("end(world.route(self, v(10, 0)))", "[10,0,true]"),
        ("world.route(self, v(10, 0)).points.length <= 4", "true"),
        ("along(world, self, world.route(self, v(10, 0)).points)", "true"),
        (
            "const dot = world.spawn('dot'); along(world, dot, world.route(dot, v(10, 0)).points)",
            "true",
        ),
        ("world.route(world.spawn('ox'), v(10, 0)).reaches", "false"),
        ("end(world.route(self, world.spawn('ox', v(12, 2))))", "[12,2,true]"),
    ]);
}

#[test]
fn a_goal_in_a_wall_or_out_of_reach_still_gives_somewhere_to_go() {
    YARD.check(&[
        ("end(world.route(self, v(0, -6.5)))", "[0,-5.5,true]"),
        ("end(world.route(self, v(0, 99)))", "[0,9.5,true]"),
        ("end(world.route(self, v(-11, 0)))", "[-9.5,0,false]"),
        ("drift(world, self, v(0, -7.6)) && about(self.pos.y)", "-8.5"),
        (
            "world.flow(self, v(-12, 0))",
            r#"{"direction":{"x":-1,"y":0},"distance":12,"reaches":false}"#,
        ),
        ("world.flow(self, 'ox') === undefined", "true"),
        ("world.flow(self, self)", r#"{"direction":{"x":0,"y":0},"distance":0,"reaches":true}"#),
        (
            "world.place(self, v(0, -6.5)); along(world, self, world.route(self, v(10, 0)).points)",
            "true",
        ),
    ]);
}

#[test]
fn a_flow_leads_to_the_goal_that_is_the_shortest_walk_away() {
    YARD.check(&[
        ("drift(world, self, v(10, 0)) && Math.round(self.pos.x)", "10"),
        (
            "world.spawn('dot', v(6, 0)); world.spawn('dot', v(-6, 4.5)); world.flow(self, 'dot')",
            r#"{"direction":{"x":-0.8,"y":0.6},"distance":7.5,"reaches":true}"#,
        ),
    ]);
}

#[test]
fn solid_entities_are_in_the_way_as_they_come_turn_and_go() {
    YARD.check(&[
        (
            "const open = () => world.route(self, v(10, 0)).reaches; const seen = [open()];
             const crate = world.spawn('crate', v(4.4, 6.3)); seen.push(open());
             world.place(crate, v(4.4, 4)); crate.heading = Math.PI / 2; seen.push(open());
             world.place(crate, v(4.4, 6.3)); seen.push(open());
             world.despawn(crate); [...seen, open()]",
            "[true,false,true,false,true]",
        ),
        (
            "world.spawn('crate', v(4.4, 6.3));
             [{}, { through: 'crate' }, { through: ['keep', 'crate'] }, { through: ['keep'] }]
               .map((options) => world.flow(self, v(10, 0), options).reaches)",
            "[false,true,true,false]",
        ),
        ("world.spawn('crate', v(-2, 0)); drift(world, self, v(-5, 0))", "true"),
        // A solid goal is met on its nearest side.
        (
            "world.place(self, v(19, 0)); world.spawn('keep', v(11, 0));
             const { direction, reaches } = world.flow(self, 'keep'); [about(direction.x), reaches]",
            "[-1,true]",
        ),
        // A route goes round the traveller's own kind, and a flow does not.
        (
            "const one = world.spawn('crate', v(-2, 0)); world.spawn('crate', v(-5, 0));
             [world.route(one, v(-8, 0)).points.length > 1, world.flow(one, v(-8, 0)).distance]",
            "[true,6]",
        ),
    ]);
}

#[test]
fn a_room_with_no_map_has_no_edge() {
    Game { map: "", ..YARD }.check(&[
        (
            "world.flow(self, v(0, 9e5))",
            r#"{"direction":{"x":0,"y":1},"distance":900000,"reaches":true}"#,
        ),
        (
            "world.place(self, v(5000, -7000)); const keep = world.spawn('keep', v(5005, -7000));
             along(world, self, world.route(self, v(5010, -7000)).points)",
            "true",
        ),
        ("world.spawn('keep', v(5, 0)); world.route(self, v(9e5, 0)).reaches", "false"),
        (
            "world.spawn('keep', v(5, 0)); end(world.route(self, v(2e4, 0), { cell: 4 }))",
            "[20000,0,true]",
        ),
    ]);
}

#[test]
fn a_mistake_is_named() {
    YARD.check(&[
        ("world.route(self, 'ox')", "throws `world.route` takes a vector"),
        ("world.flow(self, 'oxen')", "throws there is no kind 'oxen'"),
        ("world.flow(self)", "throws `world.flow` takes a vector"),
        (
            "world.flow(self, 'ox', { through: ['crate', 'door'] })",
            "throws there is no kind 'door'",
        ),
        ("world.route(self, v(1, 1), { cell: 0 })", "throws `cell` takes metres from 0.125 to 64"),
        (
            "const ox = world.spawn('ox'); world.despawn(ox); world.route(self, ox)",
            "throws despawned",
        ),
        ("world.route(world.spawn('jumper'), self)", "throws 2D for a body with no `character`"),
        (
            "for (let n = 0; n < 257; n++) world.spawn('dot'); world.flow(self, 'dot')",
            "throws at most 256 goals",
        ),
        (
            "for (let n = 0; n < 33; n++) world.flow(self, v(n / 20, 0)); 1",
            "throws at most 32 flow fields",
        ),
    ]);
    YARD.check_in_step(&[
        ("world.route(self, self.pos)", "throws a step cannot call `world.route`"),
        ("world.flow(self, 'ox')", "throws a step cannot call `world.flow`"),
    ]);
}

#[test]
fn a_small_body_finds_the_far_end_of_a_wall_across_a_hundred_metres() {
    let game = Game {
        declares: "kinds: { hero: { player: true, body: { circle: 0.25 } } },",
        rules: "join: () => ({ kind: 'hero', at: { x: 1, y: 7 } }),",
        map: r#"{
            "bounds": { "min": [0, 0], "max": [100, 100] },
            "boxes": [{ "at": [80, 45], "size": [1, 90] }]
        }"#,
        ..YARD
    };
    game.check(&[
        ("end(world.route(self, v(99, 7)))", "[99,7,true]"),
        ("world.flow(self, v(99, 7)).reaches", "true"),
    ]);
}
