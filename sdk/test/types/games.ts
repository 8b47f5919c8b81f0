// The games that the type tests are written against.

import { defineGame, f } from 'tickroom';

/** Declares some of everything. */
export const game = defineGame({
  seats: 8,
  tickRate: 30,
  map: './map.json',
  rounds: { seconds: 60, breakSeconds: 8, start: 'manual' },
  bots: { keep: 4, names: ['Ada'] },
  teams: ['red', 'blue'],
  tune: { speed: 6 },
  kinds: {
    runner: {
      player: true,
      body: { circle: 0.5 },
      input: { x: f.held(), y: f.held(), dash: f.press() },
      fields: {
        score: f.u16({ score: true }),
        target: f.ref(),
        stance: f.oneOf('up', 'down'),
        trail: f.list(f.vec(), 100),
        bag: f.map(f.struct({ count: f.u8({ init: 1 }), worn: f.bit() }), 8, {
          init: { hat: { worn: true } },
        }),
      },
    },
    ghost: { player: true, input: { x: f.held(), boo: f.bit() } },
    coin: { body: { box: [1, 1] }, fields: { worth: f.u8() } },
    rock: {},
  },
  shared: { deck: f.list(f.u8(), 52, { init: [1, 2] }), motto: f.text(20) },
  seat: { hand: f.list(f.u8(), 5), mood: f.oneOf(['calm', 'cross'], { init: 'cross' }) },
  options: { hat: f.u8() },
  events: { hit: { by: f.ref(), damage: f.u8() }, wake: {} },
  commands: { play: { cards: f.list(f.u8(), 5) }, pass: {} },
  effects: { pickup: { by: f.ref() }, dash: {} },
});

/** Declares nothing, so every name is a wrong one. */
export const bare = defineGame({ seats: 2 });

/** `same<A, B>(true)` compiles only if the two are one type; `any` is not the same as anything. */
export declare function same<A, B>(
  proof: (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false,
): void;
