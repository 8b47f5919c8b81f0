// What a player's input does. Runs on the host and, ahead of it, in that player's browser.

import { vec } from 'tickroom';
import { game } from './game';

export default game.steps({
  runner(self, input, world) {
    const { speed, dashSpeed, dashSeconds, dashCooldown } = world.tune;
    const stick = vec.limit(input, 1);
    if (vec.length(stick) > 0) self.heading = vec.angle(stick);

    if (input.dash && world.tick >= self.dashReady) {
      self.dashEnds = world.tick + world.ticks(dashSeconds);
      self.dashReady = world.tick + world.ticks(dashCooldown);
      world.emit('dash', self.pos);
    }

    const dashing = world.tick < self.dashEnds;
    self.vel = dashing ? vec.fromAngle(self.heading, dashSpeed) : vec.scale(stick, speed);
    world.slide(self, vec.scale(self.vel, world.dt));
  },
});
