// The round as a view may see it.

import type { Phase } from '../author/rounds';
import type { ViewRound } from './types';

/** The room entity's own fields. It has none until the first snapshot. */
interface StoredRound {
  readonly phase?: Phase;
  readonly number?: number;
  readonly endsAt?: number;
  readonly results?: readonly { readonly team: string }[];
  readonly storage?: 'final' | 'pending' | 'unsaved';
}

/** `tick` is the one that is drawn, with its fraction. */
export function viewRound(stored: StoredRound, tick: number, tickRate: number): ViewRound {
  const { phase = 'lobby', number = 0, endsAt, results = [], storage } = stored;
  // A crash could still undo these results, so no view gets the chance to show them.
  if (storage === 'pending') {
    return { phase: 'live', number, secondsLeft: 0, results: [], unsaved: false };
  }
  const named = results.map((result) => ({ ...result, team: result.team || null }));
  return {
    phase,
    number,
    secondsLeft: endsAt ? Math.max(0, (endsAt - tick) / tickRate) : null,
    results: named as unknown as ViewRound['results'],
    unsaved: storage === 'unsaved',
  };
}
