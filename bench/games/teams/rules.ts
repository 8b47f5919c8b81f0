// Only a game with rules can be rated.
import { game } from './game';

export default game.rules({
  join: () => ({ kind: 'runner' }),
});
