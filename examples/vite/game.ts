// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 6,
  map: './map.json',
  rounds: { seconds: 30, breakSeconds: 5 },
  bots: { keep: 3, names: ['Ben', 'Tor', 'Fell'] },
  tune: { speed: 6, hillRadius: 2, hillSeconds: 5 },
  shared: { hill: f.vec() },
  kinds: {
    climber: {
      player: true,
      body: { circle: 0.5 },
      input: { x: f.held(), y: f.held() },
      fields: { score: f.u16({ score: true }) },
    },
  },
});
