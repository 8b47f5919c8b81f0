// The room in which programs are tried. It has a field of every type. `harness.rs` writes
// `batch.ts`, the steps and the rules.

import { defineGame, f } from 'tickroom';
import { commandNames, dimensions, walkerNames } from './batch';

const suit = f.oneOf('red', 'green', 'blue');
const numbers = f.list(f.i16(), 24);
const gem = f.struct({ size: f.fix() });
const card = f.struct({ rank: f.u8(), suit, name: f.text(40), tags: numbers, gem, at: f.vec() });
const point = dimensions === 2 ? f.vec() : f.vec3();

const open = {
  u8: f.u8(),
  u16: f.u16(),
  u32: f.u32(),
  i8: f.i8(),
  i16: f.i16(),
  i32: f.i32(),
  fix: f.fix(),
  f32: f.f32(),
  due: f.tick(),
  angle: f.angle(),
  bit: f.bit(),
  flat: f.vec(),
  way: f.dir(),
  deep: f.vec3(),
  aim: f.dir3(),
  point,
  friend: f.ref(),
  suit,
  label: f.text(60),
  top: card,
  path: f.list(point, 12),
  numbers,
  grid: f.list(numbers, 12),
  hand: f.list(card, 16),
  pile: f.list(card, 16),
  stock: f.map(f.i32(), 12),
  bag: f.map(card, 12),
};
const fields = {
  ...open,
  secret: f.i16({ visibility: 'owner' }),
  plan: f.list(f.u8(), 8, { visibility: 'team' }),
  verdict: f.u8({ visibility: 'host' }),
};
const input = {
  real: f.f32(),
  int: f.i32(),
  word: f.u32(),
  byte: f.u8(),
  other: f.u8(),
  flag: f.bit(),
  suit,
};
const body = dimensions === 2 ? { circle: 0.5 } : { sphere: 0.5 };
const box = [1, 1, 1].slice(0, dimensions);
const each = (names, value) => Object.fromEntries(names.map((name) => [name, value]));

export const game = defineGame({
  seats: 2,
  dimensions,
  map: './map.json',
  teams: ['sun', 'moon'],
  rounds: { seconds: 60 },
  historySeconds: 0.5,
  tune: { speed: 2.5, lives: 3 },
  options: { level: f.u8({ init: 2 }) },
  shared: open,
  seat: { wins: f.u16({ score: true }), notes: numbers },
  kinds: {
    mob: { body, fields },
    crate: { body: { box, solid: true }, fields: { u8: f.i32(), loot: f.u8() } },
    ...each(['hero', ...walkerNames], { player: true, body, input, fields }),
  },
  events: { poke: { by: f.ref(), force: f.f32() }, deal: { card, numbers } },
  commands: each(commandNames, input),
  effects: { flash: { size: f.fix(), word: f.text(60), to: point } },
});
