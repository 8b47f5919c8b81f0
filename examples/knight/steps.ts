// What a player's input does. It runs ahead of the rules, so a jump shows on the next frame.

import { game } from './game';
import { isJump } from './squares';

export default game.steps({
  knight(self, input, world) {
    for (const square of input.jump) {
      if (world.round.phase !== 'live' || !isJump(self.square, square)) continue;
      self.square = square;
      world.send(self, 'landed', { square });
    }
  },
});
