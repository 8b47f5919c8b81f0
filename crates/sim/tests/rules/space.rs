//! What `docs/space.md` and `docs/maps.md` promise, in handlers.

use tickroom_engine::RestoreError;

use crate::harness::Game;

/// The hero stands at the origin and faces -z, where a friend, a foe and a wall are in a row.
const RANGE: Game = Game {
    declares: "
        dimensions: 3,
        kinds: {
          hero: { player: true, body: { capsule: { radius: 0.5, height: 2 }, character: true } },
          dummy: {
            body: {
              capsule: { radius: 0.5, height: 2 },
              regions: { head: { at: [0, 0.75, 0], sphere: 0.25 }, shield: { at: [0, 0, -1], box: [2, 1, 0.5] } },
            },
            fields: { friend: f.bit() },
          },
          cover: { body: { box: [4, 2, 0.5], solid: true, turns: true } },
          flag: { fields: { by: f.ref() }, attach: { to: 'by', offset: [0, 1, 2] } },
        },
        shared: { flat: f.vec(), deep: f.vec3({ init: { x: 1, y: 2, z: 3 } }), way: f.dir3(), path: f.list(f.vec3(), 4) },",
    rules: "
        start(world) {
          world.spawn('dummy', v(0, 1, -4), { friend: true });
          world.spawn('dummy', v(0, 1, -8));
          world.spawn('cover', v(5, 1, 0)).heading = Math.PI / 2;
        },
        join: () => ({ kind: 'hero', at: v(0, 1, 0) }),",
    map: r#"{
        "bounds": { "min": [-20, 0, -20], "max": [20, 9, 20] },
        "polylines": [{ "points": [[-3, -12], [3, -12]], "bottom": 0, "top": 3 }],
        "zones": {
          "2": { "spheres": [{ "at": [0, 0, 0], "radius": 2 }] },
          "1": { "polygons": [{ "points": [[0, 0], [9, 0], [0, 9]], "bottom": 0, "top": 1 }] }
        },
        "spots": { "start": [[1, 2, 3]] }
    }"#,
    helpers: "const v = (x, y, z) => ({ x, y, z });
              const near = (n) => Math.round(n * 100) / 100 + 0;
              const about = ({ x, y, z }) => [x, y, z].map(near);
              const seen = (hit) => hit && [near(hit.distance), hit.entity?.kind, hit.region];
              const AHEAD = v(0, 0, -1);",
    steps: "",
};

#[test]
fn vectors_have_three_axes() {
    RANGE.check(&[
        (
            "[self.pos, shared.deep, shared.flat]",
            r#"[{"x":0,"y":1,"z":0},{"x":1,"y":2,"z":3},{"x":0,"y":0}]"#,
        ),
        ("shared.way = v(0, 3, -4); about(shared.way)", "[0,0.6,-0.8]"),
        (
            "shared.path.push(v(1, 2, 3)); shared.path[0] = v(4, 5, 6); shared.path",
            r#"[{"x":4,"y":5,"z":6}]"#,
        ),
        ("shared.flat = v(1, 2, 3); [shared.flat, shared.deep.x]", r#"[{"x":1,"y":2},1]"#),
        ("world.spots('start')", r#"[{"x":1,"y":2,"z":3}]"#),
        ("world.place(self, v(1, 2, 3)); about(self.pos)", "[1,2,3]"),
        ("[3.9, 4, 8].map((radius) => world.near('dummy', self.pos, radius).length)", "[0,1,2]"),
        ("world.nearest('dummy', v(0, 0, -7)).friend", "false"),
        ("world.inBox('dummy', v(-1, 0, -5), v(1, 2, 0)).length", "1"),
        (
            "self.pos = { x: 1, y: 2 }",
            "throws `pos` takes a vector with `z`; in 3D use `vec3`, not `vec`",
        ),
        ("world.slide(self, { x: 1, y: 2 })", "throws `world.slide` takes a vector with `z`"),
        (
            "world.spawn('cover', [1, 2, 3])",
            "throws takes a vector such as { x: 1, y: 0, z: 0 }, not an array",
        ),
    ]);
}

#[test]
fn a_filter_says_what_a_cast_may_hit() {
    let ray = |filter: &str| format!("seen(world.ray(self.pos, AHEAD, 50, {filter}))");
    RANGE.check(&[
        (&ray("undefined"), "[12,null,null]"),
        (&ray("{ kinds: 'dummy' }"), r#"[4.75,"dummy","shield"]"#),
        (&ray("{ kinds: ['hero', 'dummy'], where: (other) => !other.friend }"), r#"[8.75,"dummy","shield"]"#),
        (&ray("{ kinds: 'dummy', except: [...world.all('dummy'), undefined] }"), "[12,null,null]"),
        (&ray("{ map: false }"), "undefined"),
        ("seen(world.ray(v(0, 1.75, 0), AHEAD, 50, { kinds: 'dummy' }))", r#"[3.75,"dummy","head"]"#),
        (
            "world.all('dummy')[0].heading = Math.PI; seen(world.ray(self.pos, AHEAD, 50, { kinds: 'dummy' }))",
            r#"[2.75,"dummy","shield"]"#,
        ),
        ("seen(world.ray(v(0, 1, 1.9), v(1, 0, 0), 50))", r#"[4.75,"cover",null]"#),
        ("seen(world.ray(self.pos, v(1, 0, 0), 50, { solids: false }))", "[20,null,null]"),
        ("seen(world.sweep(self, v(9, 0, 0), { solids: false, kinds: 'cover' }))", r#"[4.25,"cover",null]"#),
        ("about(world.sweep(self, v(0, 0, -30)).normal)", "[0,0,1]"),
        (&ray("'dummy'"), "throws `filter` takes an object such as { kinds: 'tank', except: self }"),
        (&ray("{ kind: 'dummy' }"), "throws a filter has no 'kind'; it takes: kinds, except"),
        (&ray("{ atTick: 0 }"), "throws needs `historySeconds`"),
    ]);
}

#[test]
fn a_slide_reports_what_it_touches() {
    RANGE.check(&[
        ("world.slide(self, v(0, 3, 0))", "undefined"),
        (
            "self.vel = v(7, -2, 1);
             const { contacts, ground } = world.slide(self, v(7, -2, 1));
             [contacts.map((one) => [one.entity?.kind, about(one.normal), one.speed]), ground === contacts[1], about(self.pos), about(self.vel)]",
            r#"[[["cover",[-1,0,0],7],[null,[0,1,0],2]],true,[4.25,1,1],[0,0,1]]"#,
        ),
        (
            "world.place(self, v(5, 6, 0));
             const { ground } = world.slide(self, v(0, -9, 0));
             [ground.entity.kind, about(ground.at)]",
            r#"["cover",[5,3,0]]"#,
        ),
        // Bodies that are not solid let it through.
        ("world.slide(self, v(0, 0, -30)); about(self.pos)", "[0,1,-11.5]"),
        ("world.spawn('cover', v(0, 1, -0.2)); world.slide(self, v(0, 0, 0)); about(self.pos)", "[0,1,0.55]"),
        (
            "world.place(self, v(0, 1, -11.4));
             world.spawn('cover', v(0, 1, -11.3));
             world.slide(self, v(0, 0, 0)); about(self.pos)",
            "[0,1,-11.5]",
        ),
    ]);
}

#[test]
fn a_step_that_every_browser_runs_cannot_use_a_hidden_field() {
    let karts = Game {
        declares: "kinds: { hero: { player: true, predict: 'forward', fields: { fuel: f.u8({ visibility: 'owner' }) } } },
                   effects: { pop: {} },",
        rules: "join: () => ({ kind: 'hero' }),",
        ..Game::default()
    };
    let refused =
        "throws every browser runs a `forward` kind's step, so it cannot use the hidden `fuel`";
    karts.check_in_step(&[("self.fuel", refused), ("self.fuel = 1", refused), ("self.pos.x", "0")]);
    karts.check(&[
        ("self.fuel = 1", "1"),
        (
            "world.emit('pop', null, {}, { to: seat.index })",
            "throws `to` takes a seat itself, not 0",
        ),
    ]);
}

#[test]
fn zones_hold_points_and_stop_nothing() {
    RANGE.check(&[
        ("[v(1, 1, 1), v(2, 2, 0)].map((at) => world.inZone('2', at))", "[true,false]"),
        ("[v(4, 0.5, 4), v(5, 0.5, 5), v(4, 1.5, 4), v(0, 0, 0)].map((at) => world.inZone('1', at))", "[true,false,false,true]"),
        ("world.inZone('goal', self.pos)", "throws the map has no zone named 'goal'; it has: "),
    ]);
}

#[test]
fn a_carried_thing_turns_about_y() {
    let tick = "tick(world) {
        const [hero] = world.all('hero'), [flag] = world.all('flag');
        hero.heading = Math.PI / 2;
        if (flag) console.log(about(flag.pos)); else world.spawn('flag', hero.pos, { by: hero });
    }";
    let mut room = Game { rules: &format!("{}{tick}", RANGE.rules), ..RANGE }.open();
    room.join(0, "Ada").expect_until(2, &["2: [2,2,0]"]);
}

#[test]
fn a_character_in_two_axes_stands_on_what_is_below_it_on_the_screen() {
    let platformer = Game {
        declares: "kinds: { hero: { player: true, body: { box: [1, 2], character: { up: '-y' } } } },",
        rules: "join: () => ({ kind: 'hero' }),",
        map: r#"{ "polygons": [{ "points": [[-9, 1], [2, 1], [6, -1], [9, -1], [9, 5], [-9, 5]] }] }"#,
        ..Game::default()
    };
    platformer.check(&[(
        "let ground;
         for (let tick = 0; tick < 20; tick++) ground = world.slide(self, { x: 0.4, y: 0.05 }).ground;
         [ground.normal, Math.round(self.pos.x * 100), Math.round(self.pos.y * 100)]",
        r#"[{"x":0,"y":-1},800,-200]"#,
    )]);
}

#[test]
fn a_persistent_room_does_not_lose_its_third_axis_unasked() {
    let game = |declares, rules| Game { declares, rules, ..Game::default() };
    let mut room = game(
        "dimensions: 3, lifetime: 'persistent', kinds: { rock: {} },",
        "start(world) { world.spawn('rock', { x: 1, y: 2, z: 3 }); }",
    )
    .open();
    room.expect(&[]);
    let flat = "lifetime: 'persistent', kinds: { rock: {} },";
    assert!(matches!(room.restored(&game(flat, "").build()), Err(RestoreError::Dropped { .. })));
    let rules = "
        migrate(world, old) {
          for (const rock of world.all('rock')) rock.pos = { x: rock.pos.x, y: old.get(rock, 'pos').z };
        },
        tick(world) { console.log(world.near('rock', { x: 1, y: 3 }, 0).length); }";
    room.restored(&game(flat, rules).build()).unwrap().expect(&["1"]);
}
