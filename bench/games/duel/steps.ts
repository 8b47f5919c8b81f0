// A fencer moves along the strip.
import { game } from './game';

const SPEED = 3;

export default game.steps({
  fencer(self, input, world) {
    self.pos = { x: self.pos.x + input.x * SPEED * world.dt, y: 0 };
  },
});
