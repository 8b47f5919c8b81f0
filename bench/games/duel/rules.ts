// The two start 4 m apart.
import { game } from './game';

export default game.rules({
  join: (seat) => ({ kind: 'fencer', at: { x: seat.index * 4, y: 0 } }),
});
