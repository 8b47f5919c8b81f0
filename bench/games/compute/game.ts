// The `compute` workload: four kernels of game logic. A room runs the one that its player names.
import { defineGame, f } from 'tickroom';
import { CAVE_CELLS } from './flood';
import { WELL_CELLS } from './lines';

export const game = defineGame({
  seats: 1,
  options: { kernel: f.oneOf('steering', 'flood', 'lines', 'targets') },
  kinds: {
    ship: { fields: { leg: f.u8() } },
    cave: { fields: { rock: f.list(f.u8(), CAVE_CELLS), seed: f.u32(), steps: f.u32() } },
    well: { fields: { cells: f.list(f.u8(), WELL_CELLS), seed: f.u32(), lines: f.u32() } },
    tower: { fields: { kills: f.u32() } },
    creep: { fields: { health: f.u8(), seed: f.u32() } },
  },
  commands: { printChecksum: {} },
});
