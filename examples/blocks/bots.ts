// A bot picks a place once for each piece, and then goes there at a person's pace.

import type { Entity, World } from 'tickroom';
import { ACT } from './actions';
import type { game } from './game';
import { SNAKE, cellsOf, type Piece } from './pieces';
import { WIDTH, isFree } from './pile';

type Board = Entity<typeof game, 'board'>;
type Room = World<typeof game>;

function heightsOf(pile: string): number[] {
  const heights: number[] = [];
  for (let x = 0; x < WIDTH; x++) {
    let y = pile.length / WIDTH;
    while (isFree(pile, x, y - 1)) y -= 1;
    heights.push(y);
  }
  return heights;
}

/** Low and level is good, and a covered gap is bad. Infinite if the piece is in a wall. */
function costOf(piece: Piece, heights: number[]): number {
  const cells = cellsOf(piece);
  if (cells.some(({ x }) => x < 0 || x >= WIDTH)) return Infinity;
  const base = Math.max(...cells.map(({ x, y }) => heights[x] - y));
  const after = heights.slice();
  for (const { x, y } of cells) after[x] = Math.max(after[x], base + y + 1);
  let cost = 0;
  for (const { y } of cells) cost += (base + y) / 2;
  for (let x = 0; x < WIDTH; x++) {
    cost += 7 * (after[x] - heights[x]);
    if (x > 0) cost += Math.abs(after[x] - after[x - 1]);
  }
  return cost;
}

function choose(self: Board, world: Room): Board['plan'] {
  const { pile, dealt } = self;
  const piece = { ...self.piece };
  const heights = heightsOf(pile);
  if (piece.shape === SNAKE) return { dealt, x: heights.indexOf(Math.min(...heights)), turn: 0 };
  let best = { dealt, x: piece.x, turn: 0 };
  let least = Infinity;
  for (let turn = 0; turn < (piece.shape === 'O' ? 1 : 4); turn++) {
    for (let x = -2; x < WIDTH; x++) {
      const cost = costOf({ ...piece, x, turn }, heights) + world.random();
      if (cost >= least) continue;
      least = cost;
      best = { dealt, x, turn };
    }
  }
  return best;
}

export function nextActions(self: Board, world: Room): number[] {
  const pace = 13 + 3 * (self.seat.index % 4);
  if (self.state !== 'playing' || self.clock % pace !== pace - 1) return [];
  if (self.plan.dealt !== self.dealt) {
    self.plan = choose(self, world);
    return [];
  }
  const { piece, plan } = self;
  if (piece.turn !== plan.turn) return [plan.turn === 3 ? ACT.turnBack : ACT.turn];
  if (piece.x === plan.x) return [ACT.drop];
  const way = piece.x < plan.x ? ACT.right : ACT.left;
  // A snake cannot turn back on itself.
  return piece.trail[0] === 'R' && way === ACT.left ? [ACT.down] : [way];
}
