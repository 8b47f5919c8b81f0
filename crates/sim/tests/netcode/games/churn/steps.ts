import { vec } from 'tickroom';
import { game } from './game';

export default game.steps({
  rover(self, input, world) {
    self.vel = vec.lerp(self.vel, vec.scale(vec.limit(input, 1), 7), 0.3);
    self.heading = Math.atan2(self.vel.y, self.vel.x);
    self.facing = { x: Math.cos(input.aim) * 3, y: Math.sin(input.aim) * 3 };
    self.heat = Math.tanh(self.heat ** 1.1) + Math.log1p(world.random()) / 10;
    world.slide(self, vec.scale(self.vel, world.dt));
    if (input.fire) {
      const spark = world.spawn('spark', self.pos, { owner: self.id, born: world.tick });
      spark.vel = vec.scale(self.facing, 9);
      if (self.hand.length > 0) self.hand[0].rank += 1;
    }
  },
});
