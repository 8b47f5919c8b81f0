// A runner starts anywhere in the square, and nothing else happens.
import { game } from './game';
import { SIDE } from './square';

export default game.rules({
  join: (_seat, world) => ({
    kind: 'runner',
    at: { x: world.random() * SIDE, y: world.random() * SIDE },
  }),
});
