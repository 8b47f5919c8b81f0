import { game } from './game';

export default game.rules({
  join(seat) {
    seat.visits += 1;
  },
});
