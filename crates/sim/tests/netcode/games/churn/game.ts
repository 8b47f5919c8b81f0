// A game that does a little of everything at random, for tests that compare two copies of a room.

import { defineGame, f } from 'tickroom';

const card = f.struct({
  suit: f.oneOf('red', 'green', 'blue'),
  rank: f.u8(),
  note: f.text(8),
  marks: f.list(f.i8(), 4),
});

export const game = defineGame({
  seats: 6,
  map: './map.json',
  teams: ['sun', 'moon'],
  rounds: { seconds: 7, breakSeconds: 1, countdownSeconds: 1 },
  bots: { keep: 3 },
  options: { secret: f.text(16) },
  seat: { wins: f.u16() },
  shared: { deck: f.list(card, 40), stock: f.map(f.i32(), 30), motto: f.text(20) },
  kinds: {
    rover: {
      player: true,
      body: { circle: 0.4 },
      input: { x: f.held(), y: f.held(), aim: f.angle(), fire: f.press() },
      fields: {
        score: f.i16({ score: true }),
        heat: f.f32({ smooth: true }),
        facing: f.dir(),
        hand: f.list(card, 6),
        fuse: f.u32(),
      },
    },
    spark: { body: { box: [0.2, 0.2] }, fields: { owner: f.ref(), born: f.tick(), mass: f.fix() } },
  },
  events: { burn: { heat: f.f32() }, shuffle: {} },
  commands: { draw: {}, respawn: {} },
  effects: { flash: { text: f.text(8) } },
});
