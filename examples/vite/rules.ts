// What is true. Runs only on the host.

import { vec } from 'tickroom';
import { game } from './game';

/** How far from the middle the hill is once it has moved, in metres. */
const HILL_RANGE = 6;

export default game.rules({
  join: (seat) => ({ kind: 'climber', at: vec.fromAngle((seat.index * Math.PI) / 3, 8) }),

  roundStart(world) {
    world.shared.hill = { x: 0, y: 0 };
    for (const climber of world.all('climber')) climber.score = 0;
  },

  tick(world) {
    if (world.round.phase !== 'live') return;
    const { hillRadius, hillSeconds } = world.tune;
    if (world.tick % world.ticks(hillSeconds) === 0) {
      world.shared.hill = vec.fromAngle(world.random() * 2 * Math.PI, HILL_RANGE);
    }
    for (const climber of world.near('climber', world.shared.hill, hillRadius)) climber.score += 1;
  },

  kinds: {
    climber: {
      // Each bot has a place of its own on the hill, and is slow enough to be beaten to it.
      think(self, world) {
        const place = vec.add(world.shared.hill, vec.fromAngle(self.seat.index * 2, 1.2));
        return vec.limit(vec.sub(place, self.pos), 0.5);
      },
    },
  },
});
