// What has landed, as text: a letter for each cell, row by row from the floor, as high as it goes.

export const WIDTH = 10;
export const HEIGHT = 20;
/** There are unseen rows above the well, for pieces to turn in. */
export const CEILING = HEIGHT + 4;
export const EMPTY = '.';

export interface Cell {
  readonly x: number;
  readonly y: number;
}

export function isFree(pile: string, x: number, y: number): boolean {
  if (x < 0 || x >= WIDTH || y < 0 || y >= CEILING) return false;
  return (pile[y * WIDTH + x] ?? EMPTY) === EMPTY;
}

export function fits(pile: string, cells: Cell[]): boolean {
  return cells.every(({ x, y }) => isFree(pile, x, y));
}

/** The pile with these cells added and its full rows taken out, and which rows those were. */
export function settle(pile: string, cells: Cell[], letter: string) {
  for (const { x, y } of cells) {
    const index = y * WIDTH + x;
    pile = pile.padEnd((y + 1) * WIDTH, EMPTY);
    pile = pile.slice(0, index) + letter + pile.slice(index + 1);
  }
  let kept = '';
  const rows: number[] = [];
  for (let y = 0; y * WIDTH < pile.length; y++) {
    const row = pile.slice(y * WIDTH, (y + 1) * WIDTH);
    if (row.includes(EMPTY)) kept += row;
    else rows.push(y);
  }
  return { pile: kept, rows };
}
