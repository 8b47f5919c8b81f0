// Rounds and their results, for rules and views alike.

import type { AnyGame, Team, TeamName } from './declarations';
import type { Occupant } from './entities';

/** Where a room is in its round. */
export type Phase = 'lobby' | 'countdown' | 'live' | 'over';

/** How one seat did in a round. It stays as it was if the player then leaves. */
export interface Result<G extends AnyGame> {
  /** The seat's index. */
  readonly seat: number;
  readonly name: string;
  readonly team: Team<G>;
  readonly score: number;
  /** From 1. Ties share a place. */
  readonly place: number;
}

/** What rules and views both know of the round. */
export interface RoundBasics<G extends AnyGame> {
  readonly phase: Phase;
  /** From 1; 0 before the first round. */
  readonly number: number;
  /** Best first. Filled when a round ends, and emptied when the next begins. */
  readonly results: readonly Result<G>[];
}

/** The round, as handlers see it. */
export interface Round<G extends AnyGame> extends RoundBasics<G> {
  /** The tick on which this phase ends, or null if it has no timer. */
  readonly endsAt: number | null;
}

/** Best first. An inner array is a tie, and those left out share last place. */
type Order<T> = readonly (T | readonly T[])[];

/** An order of seats or of teams, for `world.finish` to use in place of the scores. */
export type Ranking<G extends AnyGame> =
  | { readonly seats: Order<Occupant>; readonly teams?: never }
  | { readonly teams: Order<TeamName<G>>; readonly seats?: never };
