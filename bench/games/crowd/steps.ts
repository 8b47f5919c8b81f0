// A runner eases towards the stick's direction, and stays in the square.
import { vec } from 'tickroom';
import { game } from './game';
import { SIDE } from './square';

const SPEED = 6;
const EASING = 0.25;

function keepInside(coordinate: number): number {
  return Math.min(Math.max(coordinate, 0), SIDE);
}

export default game.steps({
  runner(self, input, world) {
    const velocity = vec.lerp(self.vel, vec.scale(input, SPEED), EASING);
    const next = vec.addScaled(self.pos, velocity, world.dt);
    self.vel = velocity;
    self.heading = vec.angle(velocity);
    self.pos = { x: keepInside(next.x), y: keepInside(next.y) };
  },
});
