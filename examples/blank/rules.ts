// What is true. Runs only on the host.

import { vec } from 'tickroom';
import { game } from './game';

export default game.rules({
  join: (seat) => ({ kind: 'dot', at: vec.fromAngle((seat.index * Math.PI) / 4, 3) }),
});
