// A board whose logs are their own scores, so that only the board is measured.

import { defineGame } from 'tickroom';

export const game = defineGame({ boards: { best: { verify: (log: number) => log } } });
