// Runs the kernels on entities. bench/node/compute.mjs runs the same functions on plain objects.
import { vec } from 'tickroom';
import { caveState, newCaves, survey } from './flood';
import { game } from './game';
import { newWells, play, wellState } from './lines';
import { checksum } from './numbers';
import { newShips, shipState, steer } from './steering';
import { creepState, newCreeps, newTowers, shoot, towerState } from './targets';

const ORIGIN = { x: 0, y: 0 };

export default game.rules({
  join(seat, world) {
    switch (seat.options.kernel) {
      case 'steering':
        for (const { pos, leg } of newShips()) world.spawn('ship', pos, { leg });
        break;
      case 'flood':
        for (const cave of newCaves()) world.spawn('cave', ORIGIN, cave);
        break;
      case 'lines':
        for (const well of newWells()) world.spawn('well', ORIGIN, well);
        break;
      case 'targets':
        for (const { pos } of newTowers()) world.spawn('tower', pos);
        for (const { pos, health, seed } of newCreeps())
          world.spawn('creep', pos, { health, seed });
        break;
    }
  },
  commands: {
    printChecksum(_seat, _args, world) {
      const states = [
        ...world.all('ship').map(shipState),
        ...world.all('cave').map(caveState),
        ...world.all('well').map(wellState),
        ...world.all('tower').map(towerState),
        ...world.all('creep').map(creepState),
      ];
      console.log(checksum(states));
    },
  },
  kinds: {
    ship: {
      tick(self, world) {
        const velocity = steer(self, world.dt);
        self.vel = velocity;
        self.pos = vec.addScaled(self.pos, velocity, world.dt);
      },
    },
    cave: { tick: (self) => survey(self) },
    well: { tick: (self) => play(self) },
    tower: { tick: (self, world) => shoot(self, world.all('creep')) },
  },
});
