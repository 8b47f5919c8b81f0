import { vec } from 'tickroom';
import { game } from './game';

export default game.steps({
  walker(self, input, world) {
    self.vel = vec.lerp(self.vel, vec.scale(vec.limit(input, 1), input.speed), 0.25);
    world.slide(self, vec.scale(self.vel, world.dt));
    if (input.fire) world.spawn('arrow', self.pos);
  },
  arrow(self, world) {
    self.pos = vec.add(self.pos, { x: 2, y: 0 });
    if (--self.left === 0) world.despawn(self);
  },
});
