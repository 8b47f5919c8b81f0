// A runner eases towards the stick's direction, and stays in the field.
import { vec } from 'tickroom';
import { keepInside } from './field';
import { game } from './game';

const SPEED = 6;
const EASING = 0.25;

export default game.steps({
  runner(self, input, world) {
    const velocity = vec.lerp(self.vel, vec.scale(input, SPEED), EASING);
    self.vel = velocity;
    self.heading = vec.angle(velocity);
    self.pos = keepInside(vec.addScaled(self.pos, velocity, world.dt));
  },
});
