// The pieces: their shapes, their order, and how they move. Columns count from the left, and rows
// from the floor.

import { rng } from 'tickroom';
import { HEIGHT, fits, type Cell } from './pile';

const BAG = ['I', 'O', 'T', 'S', 'Z', 'J', 'L'] as const;
export const SNAKE = 'N';
export const SHAPES = [...BAG, SNAKE] as const;
export type Shape = (typeof SHAPES)[number];

export interface Piece {
  readonly shape: Shape;
  /** The bottom left of the box that it turns in, or a snake's head. */
  readonly x: number;
  readonly y: number;
  /** Quarter turns, clockwise. */
  readonly turn: number;
  /** A snake's last moves, newest first: Left, Right or Down. */
  readonly trail: string;
}

/** The side of each box, and the column and row of each cell in it. */
const BOXES = {
  I: { side: 4, xs: [0, 1, 2, 3], ys: [2, 2, 2, 2] },
  O: { side: 2, xs: [0, 1, 0, 1], ys: [0, 0, 1, 1] },
  T: { side: 3, xs: [0, 1, 2, 1], ys: [1, 1, 1, 2] },
  S: { side: 3, xs: [0, 1, 1, 2], ys: [1, 1, 2, 2] },
  Z: { side: 3, xs: [1, 2, 0, 1], ys: [1, 1, 2, 2] },
  J: { side: 3, xs: [0, 1, 2, 0], ys: [1, 1, 1, 2] },
  L: { side: 3, xs: [0, 1, 2, 2], ys: [1, 1, 1, 2] },
};

/** SRS: the shifts to try when turning clockwise out of each turn. Turning back negates them. */
const KICKS = [
  { xs: [0, -1, -1, 0, -1], ys: [0, 0, 1, -2, -2] },
  { xs: [0, 1, 1, 0, 1], ys: [0, 0, -1, 2, 2] },
  { xs: [0, 1, 1, 0, 1], ys: [0, 0, 1, -2, -2] },
  { xs: [0, -1, -1, 0, -1], ys: [0, 0, -1, 2, 2] },
];
const I_KICKS = [
  { xs: [0, -2, 1, -2, 1], ys: [0, 0, 0, -1, 2] },
  { xs: [0, -1, 2, -1, 2], ys: [0, 0, 0, 2, -1] },
  { xs: [0, 2, -1, 2, -1], ys: [0, 0, 0, 1, -2] },
  { xs: [0, 1, -2, 1, -2], ys: [0, 0, 0, -2, 1] },
];

/** Five bags and a snake, which never comes in the first two. */
const CYCLE = 36;

/** The piece that everyone gets in the given place of a round. */
export function shapeAt(seed: number, place: number): Shape {
  const cycle = Math.floor(place / CYCLE);
  const snake = cycle * CYCLE + 14 + rng(seed - 1 - cycle).int(CYCLE - 14);
  if (place === snake) return SNAKE;
  const bagged = place - cycle - (place > snake ? 1 : 0);
  return rng(seed + Math.floor(bagged / 7)).shuffle(BAG)[bagged % 7];
}

export function fresh(shape: Shape): Piece {
  if (shape === SNAKE) return { shape, x: 7, y: HEIGHT - 1, turn: 0, trail: 'RRRR' };
  return { shape, x: shape === 'O' ? 4 : 3, y: HEIGHT - BOXES[shape].side, turn: 0, trail: '' };
}

export function cellsOf({ shape, x, y, turn, trail }: Piece): Cell[] {
  if (shape === SNAKE) {
    const cells = [{ x, y }];
    for (const move of trail) {
      if (move === 'D') y += 1;
      else x += move === 'L' ? 1 : -1;
      cells.push({ x, y });
    }
    return cells;
  }
  const { side, xs, ys } = BOXES[shape];
  return xs.map((across, index) => {
    let up = ys[index];
    for (let done = 0; done < turn; done++) [across, up] = [up, side - 1 - across];
    return { x: x + across, y: y + up };
  });
}

/** The piece one cell to the left (-1), down (0) or to the right (1), if there is room. */
export function moved(pile: string, piece: Piece, way: number): Piece | undefined {
  const next = { ...piece, x: piece.x + way, y: piece.y - (way === 0 ? 1 : 0) };
  if (piece.shape === SNAKE) {
    if (way !== 0 && piece.trail[0] === 'LDR'[1 - way]) return undefined;
    next.trail = 'LDR'[1 + way] + piece.trail.slice(0, -1);
  }
  return fits(pile, cellsOf(next)) ? next : undefined;
}

/** The piece turned clockwise (1) or back (-1), and which of the five kicks made room. */
export function turned(pile: string, piece: Piece, way: number) {
  if (piece.shape === SNAKE) return undefined;
  const turn = (piece.turn + way + 4) % 4;
  const { xs, ys } = (piece.shape === 'I' ? I_KICKS : KICKS)[way > 0 ? piece.turn : turn];
  for (let kick = 0; kick < xs.length; kick++) {
    const next = { ...piece, turn, x: piece.x + way * xs[kick], y: piece.y + way * ys[kick] };
    if (fits(pile, cellsOf(next))) return { piece: next, kick };
  }
  return undefined;
}

export function landed(pile: string, piece: Piece): Piece {
  const lower = moved(pile, piece, 0);
  return lower ? landed(pile, lower) : piece;
}
