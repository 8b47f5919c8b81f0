// Runs one kernel of bench/games/compute on plain objects: `compute.mjs KERNEL`.
// Each line of input is a number of ticks. The answer is their time and the state's checksum.
import { createInterface } from 'node:readline';
import { vec } from 'tickroom';
import { caveState, newCaves, survey } from '../games/compute/flood.ts';
import { newWells, play, wellState } from '../games/compute/lines.ts';
import { checksum } from '../games/compute/numbers.ts';
import { newShips, shipState, steer } from '../games/compute/steering.ts';
import { creepState, newCreeps, newTowers, shoot, towerState } from '../games/compute/targets.ts';

const TICK_SECONDS = 1 / 20;

/** A vector as a field would hold it. Without this the two sides' ships would drift apart. */
function single({ x, y }) {
  return { x: Math.fround(x), y: Math.fround(y) };
}

const KERNELS = {
  steering() {
    const ships = newShips();
    return {
      tick() {
        for (const ship of ships) {
          const velocity = steer(ship, TICK_SECONDS);
          ship.vel = single(velocity);
          ship.pos = single(vec.addScaled(ship.pos, velocity, TICK_SECONDS));
        }
      },
      states: () => ships.map(shipState),
    };
  },

  flood() {
    const caves = newCaves();
    return {
      tick() {
        for (const cave of caves) survey(cave);
      },
      states: () => caves.map(caveState),
    };
  },

  lines() {
    const wells = newWells();
    return {
      tick() {
        for (const well of wells) play(well);
      },
      states: () => wells.map(wellState),
    };
  },

  targets() {
    const towers = newTowers();
    const creeps = newCreeps();
    return {
      tick() {
        for (const tower of towers) shoot(tower, creeps);
      },
      states: () => [...towers.map(towerState), ...creeps.map(creepState)],
    };
  },
};

const { tick, states } = KERNELS[process.argv[2]]();

function time(ticks) {
  const startedAt = performance.now();
  for (let count = 0; count < ticks; count++) tick();
  return (performance.now() - startedAt) / 1000;
}

// A room also ticks when its player joins, and after each checksum. Neither side times those.
tick();
for await (const line of createInterface({ input: process.stdin })) {
  const seconds = time(Number(line));
  console.log(JSON.stringify({ seconds, checksum: checksum(states()) }));
  tick();
}
