//! Corners of JavaScript and of live fields. However each runs, it gives the interpreter's results.

use crate::tables::Table;

const MODULE: &str = "
    const NAMED = { constructor: 1, length: 2, 7: 3, 2: 4 };
    const BARE = Object.assign(Object.create(null), { a: 1 });
    const ORIGIN = new Counter(2);
    const LAZY = { n: 2, get twice() { return this.n * 2; } };";

fn agree(sources: &[&str]) {
    Table { module: MODULE, ..Table::default() }.check(sources, |_, trial| {
        let reason = trial.report.interpreted.as_ref()?.to_string();
        reason.contains("the compiler failed").then_some(reason)
    });
}

#[test]
fn items_that_move() {
    agree(&[
        "const moved = self.hand.pop(); self.pile.push(moved); see(moved === self.pile.at(-1));",
        "const moved = self.hand.pop(); self.top = moved; see(self.top.tags === moved?.tags);",
        "const row = self.grid.pop(); self.grid.unshift(row); see(self.grid.indexOf(row));",
        "self.pile.push(self.hand[0]); const moved = self.hand.shift(); see(self.pile.includes(moved));",
        "const moved = self.hand.pop(); moved.at.x = 1; see(moved.at.x);",
        "const moved = self.hand.pop(); self.pile.push(moved); see(Object.keys(moved).length); see('rank' in moved);",
        "const moved = self.hand.pop(); self.pile.push(moved); see([...self.pile].lastIndexOf(moved));",
        "const [first] = self.hand; self.hand.unshift(card(7)); first.rank = 50; see(self.hand[1].rank);",
        "const { tags } = self.top; self.top = card(3); tags.push(1); see(self.top.tags.length);",
        "const kept = self.bag.get('green'); self.bag.set('b', card(1)); kept.rank++; see(kept.rank);",
        "const mine = card(1); self.hand.push(mine, mine); self.hand.at(-1).rank++; see(mine.rank);",
        "for (const held of self.hand) if (held.rank < 5) self.hand.splice(self.hand.indexOf(held), 1); see(self.hand.length);",
        "const old = world.seats[1].body, { numbers } = old; world.embody(world.seats[1], 'hero'); seeAll(numbers); see(old.pos.y);",
        "const [mob] = world.all('mob'); if (mob) world.despawn(mob); \
         for (let i = 0; i < 900; i++) world.spawn('mob').u8 = 1; \
         seeAll([mob.u8, mob.hand[1].rank, self.fix]);",
        "const { numbers } = self.hand.length ? self : world.shared; const row = self.grid[0]; \
         while (self.grid.length < 12) self.grid.push([1]); row.push(numbers[0]); seeAll(row);",
    ]);
}

#[test]
fn built_ins_given_odd_arguments() {
    agree(&[
        "[].forEach(args.missing); see(1);",
        "see([].map(args.byte).length);",
        "see([].reduce(null, 1));",
        "new Set().forEach(undefined); see(1);",
        "see(Array.from([], null).length);",
        "see(new Map(['ab']).size);",
        "see(new Set(0).size);",
        "see(Object.assign(undefined, {}));",
        "see([1, 2].lastIndexOf(1, -2.5)); see([1, 2].lastIndexOf(2, undefined));",
        "see([NaN].indexOf(NaN)); see(EDGES.includes(NaN)); see(EDGES.indexOf(0));",
        "const set = new Set([-0, NaN, NaN]); seeAll(set); see(set.has(0));",
        "const set = new Set([1]); set.size = 4; see(set.size);",
        "const map = new Map([[1, 2]]); see(map.order === undefined); see(map.items?.length);",
        "see([undefined, 3, null, 1].sort().join());",
        "seeAll(PRIMES.map(function () { return this === undefined; }, UNITS));",
        "const xs = [1, 2, 3]; xs.forEach((x) => { see(x); xs.pop(); });",
        "const xs = Array(3); xs[0] = 1; xs.forEach(see); see(xs.concat(xs).includes(undefined));",
        "see(Array(2).flat().length); see([].concat(Array(2)).indexOf(undefined)); see(Array(2).join());",
        "const keys = PRIMES.keys(); for (const at of keys) break; seeAll(keys);",
        "see(1 % (0 << args.byte));",
        "const bytes = new Uint8Array(2); bytes[5] = 1; bytes[0] = undefined; seeAll(bytes);",
        "see('abc'.substring(NaN, -Infinity)); see('a'.padStart(3, null)); see('null'.includes(null));",
        "see('😀'[0] + '😀'[1] === '😀'); self.label = '😀'.slice(1); see(self.label.charCodeAt(0));",
        "const [first, ...others] = '😀b😀'; seeAll([first, ...others]); seeAll(Array.from('😀b'));",
    ]);
}

#[test]
fn keys_and_scopes() {
    agree(&[
        "seeAll(Object.keys(NAMED));",
        "seeAll(Object.keys({ b: 1, 10: 1, 2: 1, a: 1, [-1]: 1 }));",
        "see(typeof UNITS[args.flag ? 'toString' : 'red']); see(BARE[args.flag ? 'valueOf' : 'a']);",
        "see(NAMED[args.byte & 7]); see(NAMED[-0]); see(LAZY.twice); see({ ...LAZY }.twice);",
        "see(ORIGIN.double); ORIGIN.add();",
        "const counter = new Counter(1); counter.double = 3;",
        "const thing = { n: 1, self() { return this; } }; see((thing?.self)() === undefined);",
        "const thing = { n: 1 }; thing.me = thing; thing.me.me.n++; see(thing.n);",
        "const frozen = Object.freeze({ n: 1 }), either = args.flag ? frozen : { n: 2 }; either.n++;",
        "let n = 1; n += (n = 5); see(n); const xs = [0, 0]; let at = 0; xs[at++] = at++; seeAll(xs);",
        "see(hoisted); var hoisted = 2; for (var at = 0; at < 2; at++) { var kept; see(kept); kept = at; }",
        "function outer(a, read = () => a) { var a = 5; return read(); } see(outer(1));",
        "function last() { try { return 1; } finally { for (;;) try { return 2; } finally { break; } } } see(last());",
        "switch (args.byte & 1) { case 0: let late = 1; case 1: late = 2; see(late); }",
        "const walk = (n) => { let own = n; [1, 2].forEach((by) => { own += n > 0 ? walk(n - by) : 1; }); return own; }; see(walk(6));",
        "const nest = (n, tell) => { let own = n; if (n > 0) nest(n - 1, () => own++); tell(); return own; }; see(nest(args.byte & 3, () => 0));",
    ]);
}
