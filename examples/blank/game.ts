// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 8,
  tune: { speed: 6 },
  kinds: {
    dot: { player: true, input: { x: f.held(), y: f.held() } },
  },
});
