// For the `matchmaking` workload: a duel with no rules.
import { defineGame } from 'tickroom';

export const game = defineGame({ match: { preset: 'duel' } });
