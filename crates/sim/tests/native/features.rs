//! The code that people write is compiled, and finishes without the interpreter.

use crate::tables::Table;

#[test]
fn numbers_and_operators() {
    Table::default().run_natively(&[
        "const { real: a, byte: b } = args; seeAll([a + b, a - b, a * b, a / b, a % 3, a ** 2, -a]);",
        "const { int: a, word: b } = args; seeAll([a & b, a | b, a ^ b, ~a, a << b, a >> b, a >>> b]);",
        "const { real: a, byte: b } = args; seeAll([a < b, a <= b, a > b, a >= b, a === b, a != b]);",
        "see(args.flag && args.byte > 9 || !args.flag); see(args.flag ? 1 : 0.5); see(+args.flag); see(null);",
        "let n = args.byte; n += 2; n *= 3; n -= 1; n %= 50; n **= 2; n >>= 1; n /= 4; see(n++ + --n);",
        "const x = args.real; seeAll([Math.floor(x), Math.ceil(x), Math.round(x), Math.trunc(x)]);",
        "const x = args.real; seeAll([Math.abs(x), Math.sign(x), Math.sqrt(x), Math.fround(x / 3)]);",
        "const x = args.real; seeAll([Math.sin(x), Math.atan2(x, -1), Math.hypot(x, 2, 3), Math.exp(x)]);",
        "seeAll([Math.min(args.real, 0), Math.max(...self.numbers), Math.clz32(args.word), Math.PI]);",
        "for (const x of EDGES) seeAll([x % 2, x | 0, x >>> 0, x === x, Math.max(x, -0)]);",
        "const zero = args.byte & 0; seeAll([-zero, zero * -1, (-4 - zero) % 2, 5 % zero]);",
        "see(Math.round(-0.25 * (1 + args.flag))); see(Math.round(0.49999999999999994 * self.alive));",
        "let seed = args.word; for (let i = 0; i < 9; i++) seed = (seed * 1103515245 + 12345) % 2 ** 31; see(seed);",
        "let hash = 2166136261; for (const n of self.numbers) hash = Math.imul(hash ^ n, 16777619); see(hash >>> 0);",
        "seeAll([Number.isInteger(args.real), Number.isFinite(1 / args.flag), isNaN(args.real)]);",
    ]);
}

#[test]
fn control_flow() {
    Table::default().run_natively(&[
        "if (args.byte < 80) see(1); else if (args.flag) return see(2); see(3);",
        "switch (args.suit) { case 'red': see(1); case 'green': see(2); break; default: see(3); }",
        "let n = args.byte + 1, steps = 0; while (n > 1) { n = n % 2 ? 3 * n + 1 : n / 2; steps++; } see(steps);",
        "let n = args.byte; do { see(n); n >>= 2; } while (n);",
        "rows: for (let y = 0; y < 4; y++) for (let x = 0; ; x++) { if (x > y) continue rows; if (y > 2) break rows; see(x); }",
        "for (const name in UNITS) see(UNITS[name].cost);",
        "for (const n of PRIMES) try { if (n > 3) break; continue; } finally { see(n); }",
        "try { see(args.byte); } catch (error) { see(error.message); }",
    ]);
}

#[test]
fn objects_and_their_identity() {
    Table::default().run_natively(&[
        "const to = V.add(self.pos, V.scale(V.unit({ x: args.real, y: 1 }), 2)); see(V.length(to));",
        "const a = { n: 1 }, b = args.flag ? a : { n: 1 }; b.n++; see(a.n); see(a === b);",
        "const inner = [1], outer = { inner }; outer.inner.push(2); see(inner.length);",
        "const things = [{ n: 1 }, { n: 2 }]; bump(things[args.byte & 1], 5); see(things[0].n);",
        "const { pos: { x, y }, u8 = 4 } = self, [first, , third = 9, ...rest] = self.numbers; seeAll([x, y, u8, first, third, ...rest]);",
        "const { cost, ...others } = UNITS.red; see({ ...others, speed: cost }.speed);",
        "let [a, b] = [args.byte, 0.5]; [a, b] = [b, a]; see(a - b);",
        "see(UNITS[args.suit].tags[0] ?? cycle(ROWS, args.byte).length); see(PRICES.get(args.suit));",
        "const counts = { red: 0, green: 0, blue: 0 }; for (const { suit } of self.hand) counts[suit]++; seeAll(Object.values(counts));",
        "let best = null; for (const mob of world.all('mob')) if (!best || mob.u8 > best.score) best = { mob, score: mob.u8 }; see(best?.mob.id ?? 'none');",
        "see(self.bag.get(args.suit)?.tags?.[args.byte & 3] ?? -1); see(world.get(self.friend)?.pos.x);",
        "const shape = args.flag ? { type: 'ring', radius: 2 } : { type: 'box', side: 3 }; see(shape.type === 'ring' ? shape.radius : shape.side);",
        "const near = world.ray(self.pos, v(1, 0), 9).entity; see('loot' in near ? near.loot : near.id);",
        "const options = { reach: 2, ...(args.flag && { reach: 5 }) }; see(options.reach);",
        "see(new Counter(args.real).add().add(2).double);",
    ]);
}

#[test]
fn functions() {
    Table::default().run_natively(&[
        "see(clamp(args.real)); see(clamp(args.byte, 3)); see(area({ n: args.real })); see(sum(1, ...PRIMES));",
        "see(fibonacci(args.byte % 15)); see(isEven(args.byte % 90));",
        "see(total(self.numbers.reduce(insert, null)));",
        "let count = 0; const add = (by) => { count += by; }; PRIMES.forEach(add); add(args.real); see(count);",
        "const seen = new Set(); \
         const fill = (at) => { if (at < 0 || at > 20 || seen.has(at)) return; seen.add(at); \
         fill(at - 3); fill(at + 5); }; fill(args.byte % 20); see(seen.size);",
        "see(twice(triple, args.real)); see(cycle(CURVES, args.byte)(args.real));",
        "const dice = rng(args.word); see(dice.int(6)); seeAll(dice.shuffle(PRIMES));",
    ]);
}

#[test]
fn strings() {
    Table::default().run_natively(&[
        "see(args.suit === 'red'); see(args.suit < self.hand[1].name); see(args.suit.length);",
        "self.label = `${args.suit} ${args.real}` + args.flag; see(self.label);",
        "see(PRIMES.join('-')); see(String(args.int)); seeAll(WORDS.toSorted());",
        "const text = args.suit + '😀'; \
         seeAll([text[0], text[9], text.charCodeAt(1), text.charCodeAt(-1), text.charAt(2), \
         text.at(-1) === text.charAt(text.length - 1)]);",
        "const text = `${args.suit}-dragon`; seeAll([text.startsWith('re'), text.endsWith('n'), text.includes('n-'), text.indexOf('e', 2)]);",
        "see(args.suit.slice(1, -1)); see(args.suit.substring(3, 1)); see(String(args.byte).padStart(3, '0'));",
        "for (const letter of args.suit + '😀') see(letter); seeAll([...args.suit]);",
        "const rows = ['#..#', '.##.']; see(rows[args.byte & 1][args.other & 3] === '#');",
        "see(args.suit.toUpperCase()); see('Ab-Z'.toLowerCase()); see('ab'.repeat(args.byte & 3));",
        "seeAll(`${args.byte},${args.suit},`.split(','));",
    ]);
}

#[test]
fn arrays_and_collections() {
    Table::default().run_natively(&[
        "const xs = []; for (let i = 0; i < 40; i++) xs.push(i * args.real); see(xs.length); seeAll([xs[39], xs[40], xs[-1]]);",
        "const mobs = world.all('mob'); seeAll(mobs.filter((mob) => mob.u8 > 0).map((mob, at) => mob.u8 + at));",
        "const mobs = world.near('mob', self.pos, 9); \
         seeAll([mobs.find((mob) => mob.u8 > 2)?.id, mobs.some((mob) => mob.bit), \
         mobs.every((mob) => mob.alive), mobs.includes(self)]);",
        "see(world.all('mob').reduce((all, mob) => all + mob.fix, 0));",
        "see(world.all('mob').sort((a, b) => V.distance(b.pos, self.pos) - V.distance(a.pos, self.pos)).slice(0, 2)[1].id);",
        "const queue = [args.byte]; while (queue.length) { const n = queue.shift(); see(n); if (n > 40) queue.push(n >> 1, n >> 3); }",
        "const xs = [...PRIMES]; xs.splice(1, 2, 0.5); xs.unshift(xs.pop()); seeAll(xs.reverse().concat(ROWS.flat()));",
        "const grid = Array.from({ length: 3 }, () => Array(4).fill(0)); grid[1][args.byte & 3] = 7; seeAll(grid[1]);",
        "const sums = new Array(5); for (let at = 0; at < 5; at++) sums[at] = (sums[at - 1] ?? 0) + at; seeAll(sums);",
        "seeAll([...Array(3)].map((_, at) => at)); seeAll([...Array(args.byte & 3).keys()]);",
        "seeAll(PRIMES.with(-2, args.real)); seeAll(self.numbers.toSpliced(1, 2, 8));",
        "const tally = new Map(); \
         for (const { rank } of self.hand) tally.set(rank & 1, (tally.get(rank & 1) ?? 0) + 1); \
         for (const [key, count] of tally) seeAll([key, count]);",
        "const near = new Set(world.all('mob')); near.delete(world.all('mob')[0]); for (const mob of near) see(mob.id);",
        "const [first, second] = new Set([args.byte, 3, 4]); see(first + second);",
        "const costs = new Uint8Array(9).fill(255); costs[args.byte % 9] += 3; seeAll(costs);",
        "const weights = new Float32Array([args.real / 3, 2]); seeAll(weights); seeAll(new Int8Array(self.numbers));",
    ]);
}

const FIELDS: &[&str] = &[
    "self.u8 = args.int; self.u16 = args.real; self.u32 = args.word; self.due = world.tick + 3; seeAll([self.u8, self.u16, self.u32, self.due]);",
    "self.i8 = args.int; self.i16 -= 1; self.i32 = args.int; seeAll([self.i8, self.i16, self.i32]);",
    "self.fix = args.real / 7; self.f32 = args.real / 7; self.angle += args.real; self.bit = !self.bit; seeAll([self.fix, self.f32, self.angle, self.bit]);",
    "self.flat = self.way = self.deep = self.aim = { x: args.real, y: 1, z: 2 }; seeAll([self.flat.x, self.way.y, self.deep.z, self.aim.z]);",
    "self.friend = world.nearest('mob', self.pos).id; self.suit = args.suit; seeAll([world.get(self.friend, 'mob').u8, self.suit]);",
    "self.numbers.push(args.byte); self.numbers[0]++; self.numbers.sort((a, b) => a - b); seeAll(self.numbers);",
    "self.grid[1].push(args.byte); self.grid.push(self.grid.shift()); seeAll(self.grid.flat());",
    "self.top.gem.size += 0.5; self.top = { ...self.top, name: args.suit }; see(self.top.name);",
    "self.pile.push(self.hand.pop() ?? card(1)); for (const held of self.pile) held.rank++; see(self.pile.at(-1).rank);",
    "self.hand = self.hand.filter((held) => held.rank > args.byte % 4); see(self.hand.length);",
    "self.hand.sort((a, b) => a.rank - b.rank); see(self.hand[0].name);",
    "const [played] = self.hand.splice(0, 1); if (played) { self.top = played; see(self.top.rank); }",
    "for (let at = self.hand.length - 1; at >= 0; at--) if (self.hand[at].rank-- < 2) self.hand.splice(at, 1); see(self.hand.length);",
    "self.stock.set(args.suit, (self.stock.get(args.suit) ?? 0) + 1); self.stock.delete('a'); for (const [key, count] of self.stock) seeAll([key, count]);",
    "self.bag.get('a').tags.push(args.byte); self.bag.set(args.suit, card(3)); see(self.bag.size);",
    "self.path.unshift(self.pos); self.path.length = Math.min(self.path.length, 2); see(self.path[0].y);",
    "self.secret += 2; self.plan.push(self.secret); seeAll(self.plan);",
];

const SHARED_CALLS: &[&str] = &[
    "seeAll([world.tick, world.dt, world.ticks(args.real), world.tune.speed, world.shared.u8, world.unitsLeft]);",
    "seeAll([world.round.phase, world.round.number, world.round.endsAt, world.round.results.length]);",
    "for (const seat of world.seats) seeAll([seat.index, seat.name, seat.team, seat.driver, seat.away, seat.body === self]);",
    "see(world.inBox('mob', v(-2, 0, -1), v(2, 2, 1)).length); see(world.nearest('mob', self.pos, { within: 2, except: self })?.id);",
    "const made = world.spawn('mob', self.pos, { u8: 4, numbers: [1] }); made.vel = v(1, 0); see(made.u8);",
    "world.place(self, v(2, 1, 0)); const slid = world.slide(self, v(3, 0, 0)); see(slid.contacts[0].entity.kind);",
    "const hit = world.ray(self.pos, v(1, 0, 0), 20, { kinds: ['mob'], except: self, where: (it) => it.u8 < 0 }); seeAll([hit.distance, hit.entity?.kind]);",
    "see(world.sweep(self, v(9, 0, 0))?.at.x); see(world.poseAt(self, world.tick - 1).heading);",
    "world.send(world.all('mob')[0], 'poke', { by: self }); world.send('room', 'deal', { card: self.top });",
    "world.sendArea('mob', self.pos, 3, 'poke', { force: 2 }); world.emit('flash', self.pos, { word: 'hi' }, { to: self.seat }); see(1);",
    "see(world.random()); see(world.pick(world.spots('start')).x); see(world.inZone('home', self.pos));",
];

const RULE_CALLS: &[&str] = &[
    "const mob = world.spawn('mob'); mob.hand.push(card(2)); world.despawn(mob); seeAll([mob.alive, mob.hand[0].rank]);",
    "see(world.embody(world.seats[1], 'hero', v(1, 1), { u8: 2 }).seat.options.level);",
    "see(world.cancel(world.after(1, 'room', 'deal')));",
    "world.finish({ teams: ['moon', 'sun'] }); for (const { rank } of world.round.results) see(rank);",
    "world.finish({ seats: world.seats }); world.startRound(); world.openLobby(); see(1);",
    "see(args.flag); self.u8++; if (args.byte > 9) world.refuse(`no ${args.suit}`);",
];

#[test]
fn every_field_type_in_rules_and_steps() {
    for are_steps in [false, true] {
        Table { are_steps, ..Table::default() }.run_natively(FIELDS);
    }
}

#[test]
fn every_world_call_in_2d_and_3d() {
    for is_deep in [false, true] {
        Table { is_deep, ..Table::default() }.run_natively(&[SHARED_CALLS, RULE_CALLS].concat());
        Table { is_deep, are_steps: true, ..Table::default() }.run_natively(SHARED_CALLS);
    }
}

#[test]
fn constants_that_differ_in_their_keys() {
    let module = "const RECIPES = [{ wood: 2 }, { plank: 1, ore: 2.5 }, {}, { ore: 3, plank: 4 }];";
    Table { module, ..Table::default() }.run_natively(&[
        "for (const [item, count] of Object.entries(RECIPES[args.byte & 3])) seeAll([item, count]);",
        "const recipe = RECIPES[args.byte & 3]; for (const item in recipe) see(recipe[item]);",
        "for (const recipe of RECIPES.slice(args.byte & 1)) seeAll([...Object.values(recipe), 'ore' in recipe, Object.hasOwn(recipe, 'wood')]);",
    ]);
}

#[test]
fn numerals_and_tidying_of_strings() {
    Table::default().run_natively(&[
        "const text = ` \\t${args.suit} a a\\n`; seeAll([text.trim(), text.trimStart(), text.trimEnd(), ' '.trim()]);",
        "const text = `a${args.suit}aa`; seeAll([text.replace('a', 'b'), text.replace('', 'b'), text.replace('z', ''), text.replaceAll('a', 'aa')]);",
        "seeAll(`${args.byte},-0,,-12.50,.1,3.,123456.789012345`.split(',').map(Number));",
        "seeAll([parseInt(`${args.byte}.9`, 10), parseInt('-0.5'), parseInt(''), parseFloat(`-${args.byte}.07`), '3' * args.byte]);",
        "for (const n of [0.5, 2.5, -2.5, 1.25, 1.005, -0.001, -0, args.byte / 16, 99.995]) seeAll([n.toFixed(), n.toFixed(1), n.toFixed(2), n.toString()]);",
        "see(String.fromCharCode(65 + (args.byte & 15), 0x3b1));",
    ]);
    Table::default().hand_over(&[
        ("see(Number(`0x${args.byte & 0}f`));", "number 15"),
        ("see(1 / (16777216 + (args.byte & 0)));", "number 5.96046447753906"),
        ("see(1 / 16777216);", "number 5.96046447753906"),
        ("see(parseInt(`${args.byte & 0}7px`));", "number 7"),
        ("see((args.byte + 1e21).toFixed(2));", "1e+21"),
        ("see(`\\u00a0${args.byte & 0}`.trim().length);", "number 1"),
        ("see(`${args.byte & 0}`.replace('0', '$&$&'));", "00"),
    ]);
}
