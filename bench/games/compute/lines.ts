// A line clear in a well of 10 by 20: each tick a row is completed and cleared, and another lands.
import { roll } from './numbers';

export interface Well {
  /** Row by row from the bottom: a block's colour, or 0. */
  cells: number[];
  seed: number;
  lines: number;
}

const WELLS = 8;
const WIDTH = 10;
const HEIGHT = 20;
export const WELL_CELLS = WIDTH * HEIGHT;
/** The rows that have blocks in them. */
const STACK = 12;
const COLOURS = 7;

export function newWells(): Well[] {
  return Array.from({ length: WELLS }, (_, index) => {
    const well = { cells: Array<number>(WELL_CELLS).fill(0), seed: index + 1, lines: 0 };
    for (let row = 0; row < STACK; row++) landRow(well, row);
    return well;
  });
}

/** Fills a row but for one gap. */
function landRow(well: Well, row: number): void {
  const gap = roll(well, WIDTH);
  const colour = 1 + roll(well, COLOURS);
  for (let x = 0; x < WIDTH; x++) well.cells[row * WIDTH + x] = x === gap ? 0 : colour;
}

function isFull(cells: number[], row: number): boolean {
  for (let x = 0; x < WIDTH; x++) {
    if (cells[row * WIDTH + x] === 0) return false;
  }
  return true;
}

/** Removes the full rows, lets those above them fall, and returns how many went. */
function clearLines(cells: number[]): number {
  let cleared = 0;
  for (let row = 0; row < HEIGHT; row++) {
    if (isFull(cells, row)) {
      cleared += 1;
    } else if (cleared > 0) {
      for (let x = 0; x < WIDTH; x++) cells[(row - cleared) * WIDTH + x] = cells[row * WIDTH + x];
    }
  }
  for (let cell = (HEIGHT - cleared) * WIDTH; cell < WELL_CELLS; cell++) cells[cell] = 0;
  return cleared;
}

export function play(well: Well): void {
  const row = roll(well, STACK);
  for (let cell = row * WIDTH; cell < (row + 1) * WIDTH; cell++) {
    if (well.cells[cell] === 0) well.cells[cell] = 1 + roll(well, COLOURS);
  }
  well.lines += clearLines(well.cells);
  landRow(well, STACK - 1);
}

export function wellState(well: Well): number[] {
  return [well.lines, well.seed, ...well.cells];
}
