// What `defineGame` takes for leaderboards.

/** A score, or a score and how long the game took, which is held against the ticket's age. */
export type LogScore = number | { readonly score: number; readonly seconds?: number };

/** One leaderboard. `{}` is an all-time board of the game's `score`, on which higher wins. */
export interface BoardDeclaration {
  /** Where lower wins, a score of 0 earns no entry unless the board has `only`. Default `'higher'`. */
  readonly wins?: 'higher' | 'lower';
  /** Days begin at midnight UTC, and weeks on Monday. Default `'all'`. */
  readonly period?: 'all' | 'daily' | 'weekly';
  /** How many past periods are kept. Default 90. */
  readonly keep?: number;
  /** What feeds it. Default: solo runs if the game has `solo`, and else the server's rounds. */
  readonly from?: 'solo' | 'rounds';
  /** The field of the seat or of its body to rank. Default: the one with `score: true`. */
  readonly field?: string;
  /** A field of the seat or of its body that must not be 0 or false, such as `'cleared'`. */
  readonly only?: string;
  /**
   * For a game with its own engine: works out the score of a log, which is any JSON. It runs in the
   * server's sandbox, and throws to refuse the log. `seed` is the ticket's.
   */
  verify?(log: never, ticket: { readonly seed: number }): LogScore;
}
