// The quiet rooms of the `memory` workload: two players take turns at a heap of sticks.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 2,
  shared: { taken: f.u8(), turn: f.u8() },
  commands: { take: { count: f.u8() } },
});
