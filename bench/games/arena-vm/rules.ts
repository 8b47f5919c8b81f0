// `JSON` is never compiled, so every room runs this `tick` in the VM.
import arena from '../arena/rules';
import { game } from './game';

export default game.rules({
  ...arena,
  tick(world) {
    if (JSON.stringify(world.tick) === '0') console.log('the first tick');
  },
});
