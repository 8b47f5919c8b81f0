import { vec } from 'tickroom';
import { game } from './game';

export default game.steps({
  walker(self, input, world) {
    self.vel = { x: input.x * world.tune.speed, y: 0 };
    self.pos = vec.addScaled(self.pos, self.vel, world.dt);
    if (input.x !== 0) self.lastMoved = world.tick;
    if (input.hop) {
      self.hops += 1;
      world.emit('hop', self.pos, { count: self.hops });
      world.send(self, 'hopped');
    }
  },
});
