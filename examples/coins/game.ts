// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 8,
  map: './map.json',
  rounds: { seconds: 60, breakSeconds: 8 },
  records: true,
  boards: { best: {} },
  mergeSaves: { theme: 'newer' },
  bots: { keep: 4, names: ['Penny', 'Florin', 'Ducat', 'Peso'] },
  whileAway: 'think',
  tune: { speed: 6, dashSpeed: 18, dashSeconds: 0.2, dashCooldown: 2, coinSeconds: 0.2 },
  kinds: {
    runner: {
      player: true,
      body: { circle: 0.5 },
      input: { x: f.held(), y: f.held(), dash: f.press() },
      fields: { score: f.u16({ score: true }), dashReady: f.tick(), dashEnds: f.tick() },
    },
    coin: {},
  },
  effects: { pickup: { by: f.ref() }, dash: {} },
});
