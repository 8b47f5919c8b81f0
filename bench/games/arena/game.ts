// The `arena` workload: eight runners collect coins, with no rounds, bots or walls.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 8,
  kinds: {
    runner: {
      player: true,
      input: { x: f.held(), y: f.held() },
      fields: { score: f.u16({ score: true }) },
    },
    coin: {},
  },
});
