// A game whose page does nothing by itself, so that a test can call the players' API.

import { defineGame } from 'tickroom';

export const game = defineGame({
  seats: 4,
  reservedNames: ['Referee'],
  mergeSaves: { gold: 'sum' },
  kinds: { pawn: { player: true } },
});
