// Rules that do the same random things to `world.shared` and to a plain copy of it.
//
// Each operation gets a side, `{ state, kept }`, and dice that roll alike for both sides. `kept`
// holds references that were taken earlier, and that may have moved or been removed since.

function clone(value) {
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, clone(item)]));
  if (Array.isArray(value)) return value.map(clone);
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, clone(member)]));
}

const byKey = (entries) => [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
const show = (value) => JSON.stringify(value, (_, v) => (v instanceof Map ? byKey(v) : v));
const weight = (item) => item.rank ?? item.length ?? item;

function diceFor(seed) {
  const roll = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const numbers = () => Array.from({ length: roll(3) }, () => roll(99));
  const card = () => ({ rank: roll(99), name: `c${roll(99)}`, tags: numbers(), gem: { size: 1 } });
  const pick = (items) => items[roll(items.length)];
  return { roll, numbers, card, pick, index: () => roll(9) - 3, key: () => pick([...'abcé😀']) };
}

/** Each gets the dice, a list, a maker of new items, and another list of the same type. */
const LIST_MOVES = {
  push: (d, list, make) => list.push(make(), make()),
  unshift: (d, list, make) => list.unshift(make()),
  append: (d, list, make) => void (list[list.length] = make()),
  overwrite: (d, list, make) => void (list[d.roll(list.length + 1)] = make()),
  pop: (d, list) => list.pop(),
  shift: (d, list) => list.shift(),
  splice: (d, list, make) => list.splice(d.index(), d.index(), make()),
  spliceRest: (d, list) => list.splice(d.index()),
  truncate: (d, list) => (list.length = Math.min(list.length, d.roll(5))),
  reverse: (d, list) => list.reverse(),
  sort: (d, list) => list.sort((a, b) => (weight(a) % 7) - (weight(b) % 7)),
  rotate: (d, list) => list.push(...list.splice(0, d.roll(3))),
  removeThenAdd: (d, list, make, other) => other.unshift(...list.splice(d.index(), 2)),
  addThenRemove(d, list, make, other) {
    if (list.length === 0) return;
    other.push(list[0]);
    list.shift();
  },
  swap(d, list, make, other) {
    if (list.length === 0 || other.length === 0) return;
    const [i, j] = [d.roll(list.length), d.roll(other.length)];
    [list[i], other[j]] = [other[j], list[i]];
  },
  shiftByHand(d, list) {
    if (list.length === 0) return;
    const [first] = list;
    for (let at = 1; at < list.length; at++) list[at - 1] = list[at];
    list[list.length - 1] = first;
  },
  read(d, list, make) {
    const odd = (item) => weight(item) % 2 === 1;
    const item = list.at(d.index());
    return [
      [item, list.indexOf(item), list.lastIndexOf(item), list.includes(item)],
      [list.find(odd), list.findIndex(odd), list.findLast(odd), list.findLastIndex(odd)],
      [list.some(odd), list.every(odd), list.filter(odd), list.map(weight).join(), `${list}`],
      [list.reduce((sum, x) => sum + weight(x), 0), list.reduceRight((all, x) => [x, all], 0)],
      [list.slice(d.index(), d.index()), list.concat(list), list.flat(), list.flatMap((x) => x)],
      [list.toReversed(), list.toSorted(), list.toSpliced(d.index(), 1, make())],
      [list.length > 0 && list.with(-1, make()), Array.isArray(list), Object.keys(list)],
      [[...list.entries()], [...list.keys()], [...list.values()], 1 in list],
    ];
  },
};

/** These put one item in two places. A field copies it, so nothing may follow them. */
const LIST_COPIES = {
  fill: (d, list, make) => list.fill(make(), d.index(), d.index()),
  copyWithin: (d, list) => list.copyWithin(d.index(), d.index()),
  double: (d, list, make, other) => other.push(...list.slice(0, 2)),
};

const STATE_MOVES = {
  filter: (d, s) => void (s.hand = s.hand.filter((card) => card.rank % 3 > 0)),
  deal: (d, s) => void ([s.hand, s.pile] = [[d.card()], [...s.pile, ...s.hand]]),
  swapLists: (d, s) => void ([s.hand, s.pile] = [s.pile, s.hand]),
  swapRow: (d, s) => void ([s.numbers, s.grid[0]] = [s.grid[0] ?? [], s.numbers]),
  swapTop: (d, s) => void ([s.top, s.pile[0]] = [s.pile[0] ?? d.card(), s.top]),
  swapTags: (d, s) => void ([s.top.tags, s.numbers] = [s.numbers, s.top.tags]),
  rebuildTop: (d, s) => void (s.top = { ...s.top, rank: d.roll(99) }),
  set: (d, s) => s.bag.set(d.key(), d.card()),
  stow: (d, s) => s.bag.set(d.key(), s.hand.pop() ?? d.card()),
  delete: (d, s) => s.bag.delete(d.key()),
  clear: (d, s) => d.roll(4) > 0 || s.bag.clear(),
  rebuildBag: (d, s) => void (s.bag = new Map(byKey(s.bag).slice(1))),
  unpack(d, { bag, pile }) {
    const key = d.key();
    if (bag.has(key)) pile.push(bag.get(key));
    return bag.delete(key);
  },
  readBag(d, { bag }) {
    const visited = [];
    bag.forEach((card, key) => visited.push([key, card]));
    const ranks = [...bag.values()].map(weight).sort();
    return [bag.size, bag.get(d.key()), byKey(visited), byKey(bag.entries()), ranks];
  },
};

/** Some list in the state, as the arguments that `LIST_MOVES` take. */
function anyList(d, { hand, pile, numbers, grid, top }) {
  const number = () => d.roll(99);
  return d.pick([
    [hand, d.card, pile],
    [pile, d.card, hand],
    [hand, d.card, hand],
    [grid, d.numbers, grid],
    [numbers, number, top.tags],
    [grid.at(-1) ?? numbers, number, hand[0]?.tags ?? numbers],
  ]);
}

function keep(d, { state, kept }) {
  const card = d.pick([
    ...state.hand,
    ...state.pile,
    state.top,
    state.bag.get(d.key()) ?? state.top,
  ]);
  kept.push(d.pick([card, card, card.tags, card.gem, state.numbers, state.grid[0] ?? card]));
}

function writeThroughKept(d, { kept }) {
  const held = d.pick(kept);
  if (Array.isArray(held)) held.push(d.roll(99));
  else held['rank' in held ? 'rank' : 'size'] = d.roll(99);
}

/** Throws at the first difference, naming the operations that led to it. */
export function compareWithPlainValues(world) {
  const state = world.shared;
  for (const list of [state.hand, state.pile, state.grid]) list.splice(6);
  const live = { state, kept: [] };
  const plain = { state: clone(state), kept: [] };
  const history = [];

  function onBoth(name, operation) {
    history.push(name);
    const seed = 1 + Math.floor(world.random() * 2e9);
    const outcome = (side) => show([operation(diceFor(seed), side), side.kept]);
    const [actual, expected] = [outcome(live), outcome(plain)];
    if (actual !== expected) throw new Error(`${history}:\n${actual}\nis not\n${expected}`);
  }
  function onAnyList(table) {
    const [name, operation] = world.pick(Object.entries(table));
    onBoth(name, (d, side) => operation(d, ...anyList(d, side.state)));
  }

  for (let turn = 0; turn < 5; turn++) {
    onBoth('keep', keep);
    onAnyList(LIST_MOVES);
    const [name, operation] = world.pick(Object.entries(STATE_MOVES));
    onBoth(name, (d, side) => operation(d, side.state));
    onBoth('write', writeThroughKept);
    if (world.random() < 0.3) onBoth('look', (d, side) => side.state);
  }
  onBoth('look', (d, side) => side.state);
  live.kept = plain.kept = [];
  onAnyList(LIST_COPIES);
  onBoth('look', (d, side) => side.state);
}
