// The `crowd` workload: everyone runs about in one room, and is sent those who are near.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 4096,
  view: { radius: 40 },
  kinds: {
    runner: { player: true, input: { x: f.held(), y: f.held() } },
  },
});
