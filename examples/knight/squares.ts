// The board's squares, numbered from 0 at the top left to 63 at the bottom right.

export const SIDE = 8;

export function columnOf(square: number): number {
  return square % SIDE;
}

export function rowOf(square: number): number {
  return Math.floor(square / SIDE);
}

/** `undefined` is off the board. */
export function squareAt(column: number, row: number): number | undefined {
  return column >= 0 && column < SIDE && row >= 0 && row < SIDE ? row * SIDE + column : undefined;
}

/** Two squares one way and one the other, without leaving the board. */
export function isJump(from: number, to: number): boolean {
  const across = columnOf(to) - columnOf(from);
  const down = rowOf(to) - rowOf(from);
  return rowOf(to) < SIDE && Math.abs(across * down) === 2;
}
