import { game } from './game';

export default game.rules({
  commands: {
    ask(_seat, _args, world) {
      world.shared.asked += 1;
      world.after(1.3, 'room', 'expire');
    },
    vote(seat) {
      seat.votes += 1;
    },
  },
  on: {
    expire(_event, world) {
      world.shared.expired += 1;
    },
  },
});
