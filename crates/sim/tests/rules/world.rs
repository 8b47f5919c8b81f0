//! The calls of `world` that find, make and move entities, in rules and in steps.

use crate::harness::{Game, Room};

/// The hero stands at the origin. A wall's face is at x = 4, and the coins are at y = 3.
const FIELD: Game = Game {
    declares: "
        tickRate: 10,
        tune: { speed: 5 },
        teams: ['red', 'blue'],
        kinds: {
          hero: { player: true, body: { circle: 0.5 }, fields: { bag: f.list(f.u8(), 4) } },
          coin: { body: { box: [1, 1] }, fields: { n: f.u8(), tags: f.list(f.u8(), 2) } },
        },
        shared: { n: f.u8(), list: f.list(f.u8(), 2) },
        seat: { gold: f.u8() },
        options: { skin: f.u8() },
        events: { ping: {} },
        effects: { pop: {} },",
    rules: "
        start(world) { [2, -2, 0].forEach((x, n) => world.spawn('coin', { x, y: 3 }, { n })); },
        join: () => ({ kind: 'hero' }),",
    map: r#"{
        "bounds": { "min": [-10, -10], "max": [10, 10] },
        "boxes": [{ "at": [5, 0], "size": [2, 8] }],
        "spots": { "start": [[1, 2], { "x": 3, "y": 4 }] }
    }"#,
    helpers: "const ns = (coins) => coins.map((coin) => coin.n);
              const xy = (x, y) => ({ x, y });
              const about = ({ x, y }) => [x, y].map((axis) => Math.round(axis * 100) / 100);",
    steps: "",
};

#[test]
fn constants_and_chance() {
    FIELD.check(&[
        ("[world.tick, world.dt, world.ticks(1.26), world.tune.speed]", "[1,0.1,13,5]"),
        ("world.tune.speed = 6", "throws TypeError"),
        ("world.tune.sped", "throws there is no tune 'sped'; game.ts declares: speed"),
        ("world.spots('start')", r#"[{"x":1,"y":2},{"x":3,"y":4}]"#),
        ("world.spots('start')[0].x = 9", "throws TypeError"),
        ("world.spots('end')", "throws the map has no spots named 'end'; it has: start"),
        ("Array.from({ length: 99 }, world.random).every((n) => n >= 0 && n < 1)", "true"),
        ("new Set(Array.from({ length: 99 }, () => world.pick([1, 2, 3]))).size", "3"),
        ("world.pick([])", "throws `world.pick` takes an array that is not empty"),
    ]);
}

#[test]
fn queries() {
    FIELD.check(&[
        ("ns(world.all('coin'))", "[0,1,2]"),
        ("world.all('cion')", "throws there is no kind 'cion'; game.ts declares: hero, coin"),
        ("ns(world.near('coin', xy(0, 3), 2))", "[2,0,1]"),
        ("ns(world.near('coin', xy(0, 3), 1.99))", "[2]"),
        ("[-1, NaN].map((radius) => world.near('coin', xy(0, 3), radius))", "[[],[]]"),
        ("world.near('coin', self, 2)", "throws `world.near` takes a vector"),
        ("world.near('coin', self.pos)", "throws `world.near's radius` takes a number"),
        ("world.nearest('coin', self.pos).n", "2"),
        ("world.nearest('coin', self.pos, { within: 2.9 })", "undefined"),
        ("world.nearest('coin', self.pos, { except: world.all('coin')[2] }).n", "0"),
        ("ns(world.inBox('coin', xy(0, 0), xy(2, 3)))", "[0,2]"),
        ("ns(world.inBox('coin', xy(Infinity, 9), xy(-Infinity, 0)))", "[0,1,2]"),
        (
            "const coin = world.nearest('coin', xy(9, 0)); coin.pos = xy(-9, -9);
             world.nearest('coin', xy(-8, -8)).n",
            "0",
        ),
        (
            "[world.get(null), world.get(12345), world.get(self.id, 'coin')].map(String)",
            r#"["undefined","undefined","undefined"]"#,
        ),
        (
            "for (let n = 0; n < 600; n++) world.spawn('coin'); new Set(world.all('coin')).size",
            "603",
        ),
    ]);
}

#[test]
fn one_entity_is_always_the_same_object() {
    FIELD.check(&[
        (
            "[world.get(self.id), world.all('hero')[0], self.seat.body].map((it) => it === self)",
            "[true,true,true]",
        ),
        (
            "const coin = world.spawn('coin', xy(1, 0));
             coin === world.ray(self.pos, xy(1, 0), 9, { kinds: 'coin' }).entity",
            "true",
        ),
        (
            "[self.seat === world.seats[0], self.bag === self.bag, shared === world.shared]",
            "[true,true,true]",
        ),
    ]);
}

#[test]
fn spawning_and_despawning() {
    let gone =
        |code: &str| format!("const [coin] = world.all('coin'); world.despawn(coin); {code}");
    FIELD.check(&[
        (
            "const coin = world.spawn('coin', xy(1, 2), { tags: [7], vel: xy(3, 0) });
             [coin.kind, coin.pos.y, coin.vel.x, coin.n, coin.tags, coin.alive, coin.seat === undefined]",
            r#"["coin",2,3,0,[7],true,true]"#,
        ),
        ("world.spawn('coin', xy(0, 0), { m: 1 })", "throws `coin` has no field 'm'"),
        ("world.spawn('hero')", "throws `hero` is a player kind; give a seat its body from `join`"),
        (&gone("[coin.alive, coin.pos.x, coin.tags, ns(world.all('coin'))]"), "[false,2,[],[1,2]]"),
        (
            &gone("world.despawn(coin); world.get(coin.id) ?? world.nearest('coin', xy(2, 3)).n"),
            "2",
        ),
        (&gone("world.spawn('coin').id === coin.id"), "false"),
        (&gone("coin.n = 1"), "throws this entity has been despawned; check `.alive` first"),
        (&gone("coin.tags.push(1)"), "throws has been despawned"),
        (&gone("world.place(coin, xy(0, 0))"), "throws has been despawned"),
        ("world.despawn(undefined)", "throws `world.despawn` takes an entity or its id"),
        ("world.despawn(seat)", "throws this takes an entity, not a seat"),
        ("world.send(seat, 'ping')", "throws this takes an entity, not a seat"),
        ("world.embody(self, 'hero')", "throws `world.embody` takes a seat, not an entity"),
        ("world.embody(seat, 'coin')", "throws `coin` is not a player kind"),
    ]);
}

#[test]
fn moving_and_casting() {
    FIELD.check(&[
        (
            "self.vel = xy(1, 1); world.place(self, xy(2, 3)); [self.pos, self.vel].map(about)",
            "[[2,3],[0,0]]",
        ),
        ("[world.slide(self, xy(0, 5)), self.pos.y]", "[null,5]"),
        (
            "self.vel = xy(9, 2); [!!world.slide(self, xy(9, 2)), about(self.pos), about(self.vel)]",
            "[true,[3.5,2],[0,2]]",
        ),
        ("world.slide(self, xy(-Infinity, NaN)); about(self.pos)", "[-9.5,0]"),
        ("world.slide(self, 1)", "throws `world.slide` takes a vector"),
        (
            "[world.sweep(self, xy(7, 0)), self.pos.x]",
            r#"[{"at":{"x":3.5,"y":0},"normal":{"x":-1,"y":0},"distance":3.5},0]"#,
        ),
        ("world.sweep(self, xy(0, 4))", "undefined"),
        (
            "const { entity, distance } = world.sweep(self, xy(0, 4), { kinds: 'coin' });
             [entity.n, distance]",
            "[2,2]",
        ),
        ("world.sweep(self, xy(-1, 0), { kinds: 'hero' })", "undefined"),
        (
            "world.ray(self.pos, xy(50, 0), 8)",
            r#"{"at":{"x":4,"y":0},"normal":{"x":-1,"y":0},"distance":4}"#,
        ),
        ("world.ray(self.pos, xy(-1, 0), Infinity).distance", "10"),
        ("[world.ray(self.pos, xy(1, 0), 3.9), world.ray(self.pos, xy(0, 0), 9)]", "[null,null]"),
        ("world.ray(xy(-8, 3), xy(1, 0), 16, { kinds: 'coin', except: world.all('coin')[1] }).entity.n", "2"),
        (
            "const hit = world.ray(xy(8, 3), xy(-1, 0), 16, { kinds: 'coin' });
             [hit.distance, 'n' in (hit.entity ?? {})]",
            "[2,false]",
        ),
    ]);
}

#[test]
fn a_step_reads_the_room_but_changes_only_itself_and_what_it_spawns() {
    const NOT_SELF: &str = "throws a step may change only `self` and what it spawns";
    FIELD.check_in_step(&[
        ("self.bag.push(1); world.place(self, { x: 1, y: 0 }); [self.bag, self.pos.x]", "[[1],1]"),
        ("const coin = world.spawn('coin', self.pos, { n: 4 }); coin.n++; coin.n", "5"),
        (
            "[shared.n, seat.gold, seat.team, world.round.phase, world.all('coin')[1].n]",
            r#"[0,0,"red","live",1]"#,
        ),
        ("world.send('room', 'ping'); world.emit('pop', null); world.random() < 1", "true"),
        ("world.all('coin')[0].n = 1", NOT_SELF),
        ("world.all('coin')[0].tags.push(1)", NOT_SELF),
        ("world.slide(world.all('coin')[0], self.pos)", NOT_SELF),
        ("world.place(world.all('coin')[0], self.pos)", NOT_SELF),
        ("shared.n = 1", NOT_SELF),
        ("shared.list = [1]", NOT_SELF),
        ("seat.gold = 1", NOT_SELF),
        ("seat.team = 'blue'", NOT_SELF),
        ("seat.options", "throws a step cannot read what its player is not sent"),
        ("world.despawn(self)", "throws a step cannot call `world.despawn`; do this in a rule"),
        ("world.embody(seat, 'hero')", "throws a step cannot call `world.embody`"),
        ("world.after(1, self, 'ping')", "throws a step cannot call `world.after`"),
        ("world.cancel(1)", "throws a step cannot call `world.cancel`"),
        ("world.finish()", "throws a step cannot call `world.finish`"),
        ("world.finish({ seats: [seat] })", "throws a step cannot call `world.finish`"),
        ("world.startRound()", "throws a step cannot call `world.startRound`"),
        ("world.openLobby()", "throws a step cannot call `world.openLobby`"),
        ("world.refuse('no')", "throws `world.refuse` works only in a command's handler"),
    ]);
}

#[test]
fn the_rules_rolls_follow_from_the_seed_whatever_steps_roll() {
    let rolls = |steps, seed| {
        let rules = "join: () => ({ kind: 'hero' }), tick(world) { console.log(world.random()); }";
        let mut room = Room::new(&Game { rules, steps, ..FIELD }.build(), seed);
        [room.join(0, "Ada").tick(), room.tick()]
    };
    let plain = rolls("", 1);
    assert_ne!(plain[0], plain[1]);
    assert_ne!(plain, rolls("", 2));
    assert_eq!(plain, rolls("hero(self, input, world) { world.random(); }", 1));
}

#[test]
fn a_game_needs_no_map_kinds_rounds_or_steps() {
    Game::default().open().join(0, "Ada").expect(&[]);
    Game::default().check(&[
        (
            "[shared, world.tune, seat.team, seat.options, self === undefined]",
            "[{},{},null,{},true]",
        ),
        ("world.ray({ x: 0, y: 0 }, { x: 1, y: 0 }, Infinity)", "undefined"),
        ("world.all('coin')", "throws there is no kind 'coin'; game.ts declares: none"),
        ("world.spots('start')", "throws the map has no spots named 'start'; it has: none"),
    ]);
}
