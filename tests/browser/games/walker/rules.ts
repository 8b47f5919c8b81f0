import { vec } from 'tickroom';
import { game } from './game';

export default game.rules({
  join: () => ({ kind: 'walker', at: { x: 3, y: -2 } }),
  commands: {
    trip() {
      throw new Error('tripped over <a stone>');
    },
  },
  kinds: {
    walker: {
      tick(self, world) {
        self.distance += vec.length(self.vel) * world.dt;
      },
      on: {
        hopped(self, payload, world) {
          world.emit('cheer', null, { who: self, words: 'Olé 🎉' });
        },
      },
    },
  },
});
