// A grid flood fill: a cave keeps changing, and each tick measures the walk to every open cell.
import { roll } from './numbers';

export interface Cave {
  /** Row by row: 1 for rock, 0 for floor. */
  rock: number[];
  seed: number;
  /** The sum of every walk measured so far, in 32 bits. */
  steps: number;
}

const CAVES = 2;
const SIDE = 32;
export const CAVE_CELLS = SIDE * SIDE;
const CENTRE = (SIDE / 2) * SIDE + SIDE / 2;

const DIRECTIONS = [
  { x: 1, y: 0 },
  { x: -1, y: 0 },
  { x: 0, y: 1 },
  { x: 0, y: -1 },
];

export function newCaves(): Cave[] {
  return Array.from({ length: CAVES }, (_, index) => {
    const cave: Cave = { rock: [], seed: index + 1, steps: 0 };
    for (let cell = 0; cell < CAVE_CELLS; cell++) cave.rock.push(rockOrFloor(cave));
    return cave;
  });
}

function rockOrFloor(cave: Cave): number {
  return roll(cave, 4) === 0 ? 1 : 0;
}

/** The steps from `start` to each cell, or -1 where there is no way. */
function distancesFrom(start: number, rock: number[]): number[] {
  const distances = Array<number>(CAVE_CELLS).fill(-1);
  distances[start] = 0;
  const queue = [start];
  for (let head = 0; head < queue.length; head++) {
    const cell = queue[head];
    for (const direction of DIRECTIONS) {
      const x = (cell % SIDE) + direction.x;
      const y = Math.floor(cell / SIDE) + direction.y;
      if (x < 0 || x >= SIDE || y < 0 || y >= SIDE) continue;
      const next = y * SIDE + x;
      if (distances[next] >= 0 || rock[next] === 1) continue;
      distances[next] = distances[cell] + 1;
      queue.push(next);
    }
  }
  return distances;
}

export function survey(cave: Cave): void {
  cave.rock[roll(cave, CAVE_CELLS)] = rockOrFloor(cave);
  let steps = 0;
  for (const distance of distancesFrom(CENTRE, cave.rock)) {
    if (distance > 0) steps += distance;
  }
  cave.steps = (cave.steps + steps) >>> 0;
}

export function caveState(cave: Cave): number[] {
  return [cave.steps, cave.seed, ...cave.rock];
}
