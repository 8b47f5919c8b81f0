// Guideline scoring, and the speed curve.

import type { Piece } from './pieces';
import { isFree } from './pile';

export const SPINS = ['none', 'mini', 'full'] as const;
export type Spin = (typeof SPINS)[number];

/** By lines cleared. */
const POINTS = {
  none: [0, 100, 300, 500, 800],
  mini: [100, 200, 400],
  full: [400, 800, 1200, 1600],
};

/** For a piece that has just turned: a T with three corners taken, two of them at its point. */
export function spinOf(pile: string, { shape, x, y, turn }: Piece, kick: number): Spin {
  if (shape !== 'T') return 'none';
  // Clockwise from the top left.
  const free = [0, 2, 2, 0].map((across, corner) =>
    isFree(pile, x + across, y + (corner < 2 ? 2 : 0)),
  );
  if (free.filter((is) => is).length > 1) return 'none';
  return kick < 4 && (free[turn] || free[(turn + 1) % 4]) ? 'mini' : 'full';
}

/** `combo` counts clears in a row, and `streak` says whether the last clear was a hard one. */
export function award(
  lines: number,
  spin: Spin,
  before: { level: number; combo: number; streak: boolean },
) {
  const { level, combo, streak } = before;
  const base = POINTS[spin][Math.min(lines, POINTS[spin].length - 1)];
  if (lines === 0) return { points: base * level, combo: 0, streak, backToBack: false };
  const isHard = lines >= 4 || spin !== 'none';
  const backToBack = isHard && streak;
  const points = (base * (backToBack ? 1.5 : 1) + 50 * combo) * level;
  return { points, combo: combo + 1, streak: isHard, backToBack };
}

/** Time raises the level too, so that no round goes on for ever. */
export function levelAt(lines: number, seconds: number): number {
  return Math.min(20, 1 + Math.floor(Math.max(lines / 10, seconds / 40)));
}

export function rowsPerSecond(level: number): number {
  return (0.8 - (level - 1) * 0.007) ** (1 - level);
}
