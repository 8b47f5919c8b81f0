import { game } from './game';

export default game.steps({
  finger(self, input, world) {
    self.pos = { x: self.pos.x + input.x * world.dt, y: 0 };
    if (!input.tap) return;
    self.score += 1;
    world.emit('tapped', self.pos);
    world.send(self, 'tapped');
  },
});
