// What a player's input does. Runs on the host and, ahead of it, in that player's browser.

import { vec } from 'tickroom';
import { game } from './game';

export default game.steps({
  climber(self, input, world) {
    world.slide(self, vec.scale(vec.limit(input, 1), world.tune.speed * world.dt));
  },
});
