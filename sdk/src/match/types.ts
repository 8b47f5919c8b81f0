// What a page sees of matchmaking.

import type { AnyGame, SettingsFields, Team, TeamName } from '../author/declarations';
import type { GivenValues, ReadonlyValues } from '../author/fields';
import type { Result } from '../author/rounds';
import type { RoomError } from '../client/error';
import type { OpenOptions, Room } from '../client/types';
import type { ConnectOptions, RelayRoom, RelayTypes } from '../relay/types';

/** A game, as `typeof game`, or else what a relay game's players send each other. */
export type Played = AnyGame | RelayTypes;

type GameOf<P> = P extends AnyGame ? P : AnyGame;

/** A room with rules if `P` is a game that declares any state of its own, and else a relay room. */
export type RoomOf<P> = P extends AnyGame
  ? keyof P['declarations'] & ('kinds' | 'seat' | 'shared' | 'commands') extends never
    ? RelayRoom<Omit<P, keyof AnyGame> & RelayTypes>
    : Room<P>
  : RelayRoom<P & RelayTypes>;

/** Friends who queue together. */
export interface Party {
  /** A secret. Whoever gives it to `matchmake` is in the party. */
  readonly id: string;
  readonly size: number;
  /** This page's address with `?party=`, which `matchmake` finds by itself. */
  readonly link: string;
}

/** What `matchmake`, `createPrivate` and `joinPrivate` take. */
export interface MatchOptions<P extends Played = {}>
  extends Omit<ConnectOptions, 'room' | 'watch'>, Pick<OpenOptions<GameOf<P>>, 'options'> {
  /** Whether to look for the next match when one is over. Default `true`. */
  readonly requeue?: boolean;
  /** A party, or its `id`. Default: that of `?party=`. With null, the player queues alone. */
  readonly party?: Party | string | null;
}

/**
 * `waiting` is in a room whose match has yet to start, and `idle` is after a match that was not to be
 * followed by another. `closed` is final.
 */
export type MatchStatus =
  'searching' | 'waiting' | 'countdown' | 'playing' | 'over' | 'idle' | 'closed';

export interface MatchPlayer<G extends AnyGame = AnyGame> {
  readonly seat: number;
  readonly name: string;
  readonly team: G extends { declarations: { match: object } } ? Team<G> : string | null;
  readonly score: number;
  readonly eliminated: boolean;
  readonly finished: boolean;
  readonly away: boolean;
  readonly isBot: boolean;
  readonly isMe: boolean;
  readonly isLeader: boolean;
}

export interface MatchTeam<G extends AnyGame = AnyGame> {
  readonly name: [TeamName<G>] extends [never] ? string : TeamName<G>;
  readonly players: readonly MatchPlayer<G>[];
  readonly score: number;
}

export interface MatchResult<G extends AnyGame = AnyGame> {
  /** For this player. It is `unknown` if they were disconnected until after the match. */
  readonly outcome: 'win' | 'loss' | 'draw' | 'unknown';
  /** Whether it ended because the others had left. */
  readonly forfeit: boolean;
  /** Those who won; nobody, in a draw. */
  readonly winners: readonly Result<G>[];
  /** All who were still there, best first. */
  readonly places: readonly Result<G>[];
}

/** Who is in the room. All are empty while there is no session. */
interface Lineup<G extends AnyGame> {
  /** By seat, this player included. */
  readonly players: readonly MatchPlayer<G>[];
  /** The others, but for this player's team. */
  readonly opponents: readonly MatchPlayer<G>[];
  readonly teams: readonly MatchTeam<G>[];
  /** By team in a game that has teams, and else by seat. */
  readonly scores: Readonly<Record<string, number>>;
}

/** This player's stay in one room, through all the matches that they play there. */
export interface Session<P extends Played = {}> extends Lineup<GameOf<P>> {
  readonly room: RoomOf<P>;
  readonly status: 'waiting' | 'countdown' | 'playing' | 'over';
  /** Counts this room's matches, from 1. */
  readonly round: number;
  /** Until the countdown, the match or the break ends; null if it has no timer. */
  readonly secondsLeft: number | null;
  readonly me: MatchPlayer<GameOf<P>> | undefined;
  /** That of the last match, until the next begins. */
  readonly result: MatchResult<GameOf<P>> | null;
  /** Null in a room that the queue has filled. */
  readonly leader: MatchPlayer<GameOf<P>> | null;
  readonly settings: ReadonlyValues<SettingsFields<GameOf<P>>>;

  /** For the leader, between matches: changes these settings. */
  configure(settings: GivenValues<SettingsFields<GameOf<P>>>): Promise<void>;
  /** For the leader, once there are `minPlayers`. */
  start(): Promise<void>;

  /** In a relay game: this player is out. Like the next two, it counts only while `playing`. */
  eliminated(): void;
  /** In a relay game: this player's score is now `total`, a whole number. */
  score(total: number): void;
  /** In a relay game: this player has reached the finish. */
  finish(): void;
}

/** The handle's events, with their listeners' arguments. */
export interface MatchEvents<P extends Played = {}> {
  /** Once for each room that is entered, before anything else about it. */
  room: [room: RoomOf<P>, session: Session<P>];
  /** A match with this player in it has begun, or they have joined one that is under way. */
  matched: [session: Session<P>];
  matchEnded: [result: MatchResult<GameOf<P>>];
  /** Anything that the handle shows may have changed. */
  change: [];
  /** The handle has closed, for this reason. */
  error: [error: RoomError];
}

/** A search, and the matches that come of it. */
export interface Match<P extends Played = {}> extends Lineup<GameOf<P>> {
  readonly status: MatchStatus;
  /** Null while searching. */
  readonly session: Session<P> | null;
  /** This player's place in the queue, from 1; null if they are not in it. */
  readonly position: number | null;
  /** Null once there is nothing to wait for. */
  readonly waitingFor: 'server' | 'room' | 'party' | 'players' | 'fairMatch' | 'leader' | null;
  /** How many more of the `party` or `players` it would take. */
  readonly needed: number;
  /** In a rated game: this player's, as of the last search or result. */
  readonly rating: number | null;
  /** In a private lobby: its invite code, and this page's address with `?lobby=`. */
  readonly code: string | null;
  readonly link: string | null;
  readonly error: RoomError | null;

  /** Returns a function that stops the listener. `room` and `matched` tell of the present ones too. */
  on<Name extends keyof MatchEvents>(
    event: Name,
    listener: (...args: MatchEvents<P>[Name]) => void,
  ): () => void;

  /**
   * Leaves any room, which forfeits a match that is under way, and searches again. After a
   * public duel or team match it waits for the end of the break.
   */
  requeue(): void;

  /** Leaves the queue or the room, for good. It is safe at any moment. */
  cancel(): void;
}

export interface PrivateMatch<P extends Played = {}> extends Match<P> {
  /** It is there until the handle closes. */
  readonly session: Session<P>;
  readonly code: string;
  readonly link: string;
}
