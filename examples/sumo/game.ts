// There is no rules.ts, so this is a relay game: the pages move everything, and the server queues
// the players, keeps the clock and says who has won.

import { defineGame } from 'tickroom';

export const game = defineGame({
  tickRate: 30,
  holdSeconds: 10,
  match: { preset: 'duel', win: 'lastStanding', seconds: 45, countdownSeconds: 3 },
});
