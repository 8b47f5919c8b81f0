// One tick of one board. It reads nothing that another player or the round's phase can change, so
// it gives the same result however late the host runs it.

import type { StepEntity, StepWorld } from 'tickroom';
import { ACT } from './actions';
import { game } from './game';
import { SNAKE, cellsOf, fresh, landed, moved, shapeAt, turned } from './pieces';
import type { Piece, Shape } from './pieces';
import { award, levelAt, rowsPerSecond, spinOf } from './scoring';
import { HEIGHT, fits, settle } from './pile';

type Board = StepEntity<typeof game, 'board'>;
type World = StepWorld<typeof game>;

/** In ticks: the wait before a held key repeats (DAS), its period (ARR), and the lock delay. */
const REPEAT_AFTER = 10;
const REPEAT_EVERY = 2;
const LOCK_AFTER = 30;
const MOST_RESETS = 15;
/** In rows a second. */
const SOFT_SPEED = 20;
const TOP_SNAKE_SPEED = 6;

function enter(self: Board, shape: Shape, world: World): void {
  const piece = fresh(shape);
  const lift = [0, 1, 2].find((up) => fits(self.pile, cellsOf({ ...piece, y: piece.y + up })));
  self.piece = { ...piece, y: piece.y + (lift ?? 0) };
  self.lowest = self.piece.y;
  self.fall = self.restTicks = self.resets = 0;
  self.spin = 'none';
  if (lift === undefined) topOut(self, world);
}

function deal(self: Board, world: World): void {
  enter(self, shapeAt(self.seed, self.dealt++), world);
}

/** A plain race forgives it, for half the score. */
function topOut(self: Board, world: World): void {
  world.emit('toppedOut', null, {}, { to: self });
  if (self.mode === 'race') {
    self.pile = '';
    self.score = Math.floor(self.score / 2);
  } else {
    self.state = 'out';
  }
}

/** Makes a move, if there is one. It restarts the lock delay, but only so often at one depth. */
function take(self: Board, piece: Piece | undefined): boolean {
  if (!piece) return false;
  self.piece = piece;
  self.spin = 'none';
  if (piece.y < self.lowest) {
    self.lowest = piece.y;
    self.restTicks = self.resets = 0;
  } else if (self.restTicks > 0 && self.resets < MOST_RESETS) {
    self.restTicks = 0;
    self.resets += 1;
  }
  return true;
}

function move(self: Board, way: number): boolean {
  return take(self, moved(self.pile, self.piece, way));
}

function lock(self: Board, world: World): void {
  const cells = cellsOf(self.piece);
  const { pile, rows } = settle(self.pile, cells, self.piece.shape);
  const { points, combo, streak, backToBack } = award(rows.length, self.spin, self);
  world.emit('locked', null, { rows, spin: self.spin, combo, backToBack, points }, { to: self });
  self.pile = pile;
  self.score += points;
  self.lines += rows.length;
  self.combo = combo;
  self.streak = streak;
  self.hasSwapped = false;
  self.level = levelAt(self.lines, self.clock * world.dt);

  if (self.mode !== 'last' && self.score >= world.tune.goal) self.state = 'done';
  else if (rows.length === 0 && cells.every(({ y }) => y >= HEIGHT)) topOut(self, world);
  if (self.state === 'playing') deal(self, world);
}

function act(self: Board, action: number, world: World): void {
  if (action === ACT.left || action === ACT.right) {
    self.shiftTicks = 0;
    move(self, action === ACT.left ? -1 : 1);
  } else if (action === ACT.down) {
    self.fall = 0;
    if (move(self, 0)) self.score += 1;
  } else if (action === ACT.turn || action === ACT.turnBack) {
    const turn = turned(self.pile, self.piece, action === ACT.turn ? 1 : -1);
    if (turn && take(self, turn.piece)) self.spin = spinOf(self.pile, turn.piece, turn.kick);
  } else if (action === ACT.drop) {
    const piece = landed(self.pile, self.piece);
    self.score += 2 * (self.piece.y - piece.y);
    if (piece.y < self.piece.y) take(self, piece);
    lock(self, world);
  } else if (action === ACT.hold && !self.hasSwapped) {
    const { held } = self;
    self.held = self.piece.shape;
    self.hasSwapped = true;
    if (held === 'none') deal(self, world);
    else enter(self, held, world);
  }
}

function repeat(self: Board, shift: number): void {
  self.shiftTicks = shift === 0 ? 0 : self.shiftTicks + 1;
  if (self.shiftTicks < REPEAT_AFTER) return;
  self.shiftTicks -= REPEAT_EVERY;
  move(self, Math.sign(shift));
}

function sink(self: Board, isSoft: boolean, world: World): void {
  const top = self.piece.shape === SNAKE ? TOP_SNAKE_SPEED : Infinity;
  const speed = Math.min(rowsPerSecond(self.level), top);
  self.fall += (isSoft ? Math.max(speed, SOFT_SPEED) : speed) * world.dt;
  while (self.fall >= 1 && move(self, 0)) {
    self.fall -= 1;
    if (isSoft) self.score += 1;
  }
  if (moved(self.pile, self.piece, 0)) return;
  self.fall = 0;
  if (++self.restTicks >= LOCK_AFTER) lock(self, world);
}

export default game.steps({
  board(self, input, world) {
    if (self.state !== 'playing' || world.tick < self.startTick) return;
    self.paused = self.mayPause && !input.present;
    if (self.paused) return;

    if (self.clock++ === 0) deal(self, world);
    for (const action of input.act) {
      act(self, action, world);
      if (self.state !== 'playing') return;
    }
    repeat(self, input.shift);
    sink(self, input.soft, world);
  },
});
