// Each takes one to three sticks, and taking the last one starts a new heap.
import { game } from './game';

const STICKS = 21;

export default game.rules({
  commands: {
    take(seat, { count }, world) {
      const { shared } = world;
      if (seat.index !== shared.turn) return world.refuse('It is not your turn.');
      if (count < 1 || count > 3) return world.refuse('Take one, two or three.');
      shared.taken = shared.taken + count < STICKS ? shared.taken + count : 0;
      shared.turn = 1 - shared.turn;
    },
  },
});
