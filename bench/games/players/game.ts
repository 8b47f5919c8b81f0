// The `players` workload: a join reads a saved field, and a sign-in merges a key.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 8,
  seat: { visits: f.u32({ saved: true }) },
  mergeSaves: { level: 'larger', 'server:*': 'larger' },
});
