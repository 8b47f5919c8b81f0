// What exists. A player's body is their whole board, so all of it is predicted.

import { defineGame, f } from 'tickroom';
import { SHAPES } from './pieces';
import { SPINS } from './scoring';
import { CEILING, WIDTH } from './pile';

export const COUNTDOWN_SECONDS = 3;

const mode = f.oneOf('race', 'survival', 'last');
/** Rivals do not draw these, and some change in every tick. */
const own = { visibility: 'owner' } as const;

export const game = defineGame({
  seats: 16,
  tickRate: 60,
  holdSeconds: 20,
  rounds: { start: 'manual', countdownSeconds: COUNTDOWN_SECONDS, lateJoin: 'watch' },
  bots: { keep: 4, names: ['Fern', 'Moss', 'Reed', 'Sage'] },
  tune: { goal: 10_000 },
  kinds: {
    board: {
      player: true,
      timeline: 'own',
      // Neutral input is not `present`, so a hidden tab or a lost link pauses a lone player.
      input: { act: f.pulse(), shift: f.i8(), soft: f.bit(), present: f.bit() },
      fields: {
        // Fixed for the round.
        mode,
        seed: f.u32(),
        startTick: f.tick(),

        state: f.oneOf('idle', 'playing', 'out', 'done'),
        pile: f.text(WIDTH * CEILING),
        piece: f.struct({
          shape: f.oneOf(...SHAPES),
          x: f.i8(),
          y: f.i8(),
          turn: f.u8(),
          trail: f.text(4),
        }),
        dealt: f.u32(),
        held: f.oneOf('none', ...SHAPES),
        hasSwapped: f.bit(),
        score: f.u32({ score: true }),
        lines: f.u16(),
        level: f.u8({ init: 1 }),
        combo: f.u8(),
        streak: f.bit(),
        mayPause: f.bit(),
        paused: f.bit(),

        /** Ticks played. */
        clock: f.u32(own),
        /** The part of a row that the piece has fallen. */
        fall: f.f32(own),
        restTicks: f.u8(own),
        resets: f.u8(own),
        lowest: f.i8(own),
        shiftTicks: f.u8(own),
        spin: f.oneOf(SPINS, own),
        /** Where a bot wants its piece, and the `dealt` for which it chose that. */
        plan: f.struct({ dealt: f.u32(), x: f.i8(), turn: f.u8() }, { visibility: 'host' }),
      },
    },
  },
  shared: { mode },
  commands: { choose: { mode }, start: {}, end: {} },
  effects: {
    locked: {
      rows: f.list(f.u8(), 5),
      spin: f.oneOf(...SPINS),
      combo: f.u8(),
      backToBack: f.bit(),
      points: f.u32(),
    },
    toppedOut: {},
  },
});
