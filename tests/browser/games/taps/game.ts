// A solo game for tests: each tap earns a point at once, and another a moment later.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  solo: true,
  boards: { best: {}, today: { period: 'daily' } },
  kinds: {
    finger: {
      player: true,
      input: { x: f.held(), tap: f.press() },
      fields: { score: f.u16({ score: true }), luck: f.u16() },
    },
    mote: {},
  },
  events: { tapped: {}, bonus: {} },
  commands: { stop: {} },
  effects: { tapped: {} },
});
