// For the `matchmaking` workload: up to sixteen, who may join at any time.
import { defineGame } from 'tickroom';

export const game = defineGame({ match: { preset: 'arena' } });
