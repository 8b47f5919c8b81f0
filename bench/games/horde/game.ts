// The `horde` workload: eight runners in an open field, chased by mobs that everyone is sent.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 8,
  kinds: {
    runner: { player: true, input: { x: f.held(), y: f.held() } },
    mob: {},
  },
});
