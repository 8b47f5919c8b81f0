import { game } from './game';

export default game.rules({
  join: (_, world) => ({ kind: 'finger', fields: { luck: Math.floor(world.random() * 65_536) } }),
  commands: { stop: (_seat, _args, world) => world.finish() },
  kinds: {
    finger: {
      on: {
        tapped: (self, _, world) => void world.after(0.5, self, 'bonus'),
        bonus(self, _, world) {
          self.score += 1;
          world.spawn('mote', self.pos);
        },
      },
    },
  },
});
