// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  solo: true,
  boards: { best: {}, today: { period: 'daily' }, week: { period: 'weekly' } },
  tune: {
    firstBeatSeconds: 1.4,
    fastestBeatSeconds: 0.25,
    quickening: 0.985,
    graceSeconds: 0.2,
    comboSeconds: 2,
    longestCombo: 8,
    flightSeconds: 0.5,
  },
  kinds: {
    knight: {
      player: true,
      // A pulse's value is the square to jump to.
      input: { jump: f.pulse() },
      fields: {
        square: f.u8(),
        score: f.u32({ score: true }),
        combo: f.u8(),
        comboEnds: f.tick(),
      },
    },
    pawn: { fields: { square: f.u8(), graceEnds: f.tick() } },
  },
  // `marchAt` is 0 until the knight's first jump.
  shared: { lives: f.u8({ init: 3 }), marches: f.u32(), marchAt: f.tick() },
  events: { beat: {}, landed: { square: f.u8() }, scored: { points: f.u16() } },
  commands: { resign: {} },
  effects: {
    capture: { square: f.u8(), points: f.u16() },
    escape: { square: f.u8() },
  },
});
