import { game } from './game';

export default game.steps({
  dot(self, input, world) {
    world.slide(self, { x: input.x, y: 0 });
    if (input.jump) self.jumps += 1;
    self.shots.push(...input.fire);
  },
});
