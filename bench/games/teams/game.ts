// For the `matchmaking` workload: four against four, rated.
import { defineGame } from 'tickroom';

export const game = defineGame({
  match: { preset: 'teams', teamSize: 4, rated: true },
  kinds: { runner: { player: true } },
});
