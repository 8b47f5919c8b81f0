import { game } from './game';

export default game.rules({
  join: () => ({ kind: 'walker' }),
  commands: {
    note(_seat, { value }, world) {
      world.shared.log.push(value);
      if (value === 13) world.refuse('unlucky');
    },
    draw(_seat, { count }, world) {
      for (let n = 0; n < count; n++) world.shared.points.push({ x: n, y: world.tick });
    },
  },
  kinds: {
    walker: {
      commands: {
        teleport: (self, { x }, world) => world.place(self, { x, y: 0 }),
        shove(self, { x }) {
          self.pos = { x: self.pos.x + x, y: self.pos.y };
        },
        shine(self, { glow }) {
          self.glow = glow;
        },
      },
    },
  },
});
