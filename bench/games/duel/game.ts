// For the `matchmaking` workload: a duel with rules.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  match: { preset: 'duel' },
  kinds: { fencer: { player: true, input: { x: f.held() } } },
});
