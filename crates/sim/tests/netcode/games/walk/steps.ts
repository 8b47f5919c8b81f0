import { game } from './game';

export default game.steps({
  walker(self, input, world) {
    self.steps += 1;
    self.heading = input.aim;
    if (input.jump) {
      self.jumps += 1;
      self.luck = world.random();
      self.trail.push(world.tick);
      world.emit('jumped', self.pos, { by: self.id });
    }
    world.slide(self, { x: input.x * 10 * world.dt, y: Math.sin(self.luck) * input.x * world.dt });
  },
});
