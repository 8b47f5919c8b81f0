// What is true. Runs in the player's browser, and again on the server to check the score.

import type { World } from 'tickroom';
import { game } from './game';
import { SIDE, rowOf } from './squares';

type Board = World<typeof game>;

const START_SQUARE = 52;
const OPENING_ROWS = [3, 2, 1, 0];
const PAWN_POINTS = 10;

function pawnOn(square: number, world: Board) {
  return world.all('pawn').find((pawn) => pawn.square === square);
}

/** A pawn that marched off just as the player aimed at it is still caught. */
function pawnLeaving(square: number, world: Board) {
  const pawn = pawnOn(square + SIDE, world);
  return pawn && world.tick < pawn.graceEnds ? pawn : undefined;
}

function isFree(square: number, world: Board): boolean {
  return !pawnOn(square, world) && world.all('knight').every((knight) => knight.square !== square);
}

function addPawn(row: number, world: Board): void {
  const square = row * SIDE + Math.floor(world.random() * SIDE);
  if (isFree(square, world)) world.spawn('pawn', undefined, { square });
}

function awaitMarch(world: Board): void {
  const { firstBeatSeconds, fastestBeatSeconds, quickening } = world.tune;
  const seconds = firstBeatSeconds * quickening ** world.shared.marches;
  world.shared.marchAt = world.tick + world.ticks(Math.max(seconds, fastestBeatSeconds));
}

/** As in chess, a piece in the way stops a pawn. The oldest go first, and so make room. */
function march(world: Board): void {
  for (const pawn of world.all('pawn')) {
    if (rowOf(pawn.square) === SIDE - 1) {
      world.shared.lives -= 1;
      world.emit('escape', null, { square: pawn.square });
      world.despawn(pawn);
    } else if (isFree(pawn.square + SIDE, world)) {
      pawn.square += SIDE;
      pawn.graceEnds = world.tick + world.ticks(world.tune.graceSeconds);
    }
  }
  world.shared.marches += 1;
  // Every third beat is a breather, unless the knight is running out of prey.
  if (world.shared.marches % 3 !== 0 || world.all('pawn').length < 3) addPawn(0, world);
}

export default game.rules({
  start(world) {
    for (const row of OPENING_ROWS) addPawn(row, world);
  },

  join: () => ({ kind: 'knight', fields: { square: START_SQUARE } }),

  // As an event, the beat comes after a landing in the same tick.
  tick(world) {
    if (world.tick === world.shared.marchAt) world.send('room', 'beat');
  },

  on: {
    beat(_, world) {
      if (world.round.phase !== 'live') return;
      march(world);
      if (world.shared.lives === 0) world.finish();
      else awaitMarch(world);
    },
  },

  commands: { resign: (_seat, _args, world) => world.finish() },

  kinds: {
    knight: {
      on: {
        landed(self, { square }, world) {
          if (world.shared.marchAt === 0) awaitMarch(world);
          const pawn = pawnOn(square, world) ?? pawnLeaving(square, world);
          if (!pawn) return;
          world.despawn(pawn);

          const { comboSeconds, longestCombo, flightSeconds } = world.tune;
          self.combo = world.tick < self.comboEnds ? Math.min(self.combo + 1, longestCombo) : 1;
          self.comboEnds = world.tick + world.ticks(comboSeconds);
          const points = PAWN_POINTS * self.combo;
          world.emit('capture', null, { square, points });
          // A run waits for its timers, so these points count even if it ends first.
          world.after(flightSeconds, self, 'scored', { points });
        },

        scored(self, { points }) {
          self.score += points;
        },
      },
    },
  },
});
