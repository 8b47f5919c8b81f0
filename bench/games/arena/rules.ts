// A coin that a runner touches scores a point and moves somewhere else.
import type { Vec, World } from 'tickroom';
import { SIDE } from './arena';
import { game } from './game';

const COINS = 32;
const REACH = 0.8;

function anywhere(world: World<typeof game>): Vec {
  return { x: world.random() * SIDE, y: world.random() * SIDE };
}

export default game.rules({
  start(world) {
    for (let count = 0; count < COINS; count++) world.spawn('coin', anywhere(world));
  },
  join: (_seat, world) => ({ kind: 'runner', at: anywhere(world) }),
  kinds: {
    runner: {
      tick(self, world) {
        for (const coin of world.near('coin', self.pos, REACH)) {
          self.score += 1;
          world.place(coin, anywhere(world));
        }
      },
    },
  },
});
