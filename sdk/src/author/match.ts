// What `match` in game.ts takes.

import type { Fields } from './fields';

/** How players find each other, and how a match is won. */
export interface MatchDeclaration {
  /**
   * `duel` is one against one, and the winner stays. `arena` is free for all, joined at any time.
   * `teams` is balanced N against N. `private` has no queue. Any game can have private lobbies.
   */
  readonly preset: 'duel' | 'arena' | 'teams' | 'private';
  /**
   * Default: `firstToScore` with a `scoreTarget`; `highScoreInTime` for an arena or a private game
   * with `seconds`; and else `lastStanding`.
   */
  readonly win?: 'lastStanding' | 'firstToScore' | 'highScoreInTime' | 'firstToFinish';
  /** The fewest who start a match. Default 2, or for `teams` all of them. */
  readonly minPlayers?: number;
  /** Up to 128. Default 16 in an arena, and 8 in a private game. */
  readonly maxPlayers?: number;
  /** Default 2. The teams are `'red'` and `'blue'`, unless the game names its own. */
  readonly teamSize?: number;
  readonly scoreTarget?: number;
  /** The time cap. A match that is undecided by then is a draw. Default 300 for `duel` and `teams`. */
  readonly seconds?: number;
  /** Default 0. */
  readonly countdownSeconds?: number;
  /** How long the result is shown. Default 3. */
  readonly breakSeconds?: number;
  /** What a private lobby's leader can set. One named `seconds` or `scoreTarget` takes that one's place. */
  readonly settings?: Fields;
  /** Whether a private lobby waits for its leader. Default `'leader'` if it has `settings`. */
  readonly start?: 'auto' | 'leader';
  /** For a game with rules: keeps a rating for each player, and matches by it. */
  readonly rated?: boolean;
  /** For a game with rules: how long a player queues before bots make up the numbers. */
  readonly botsAfterSeconds?: number;
}
