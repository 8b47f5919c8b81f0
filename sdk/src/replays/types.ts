// What a view sees of solo runs, replays and boards.

import type { AnyGame, Declared } from '../author/declarations';
import type { RoomError } from '../client/error';
import type { OpenOptions, Room } from '../client/types';

type BoardName<G extends AnyGame> = keyof Declared<G, 'boards'> & string;

/** What `openRoom` takes for a solo run. */
export interface SoloOptions<G extends AnyGame = AnyGame> extends OpenOptions<G> {
  readonly solo: true;
  /** The boards that its runs are for. Default: all that solo runs feed. */
  readonly board?: BoardName<G> | readonly BoardName<G>[];
  /** Records the pointer over this element, or over the window, for a replay to show. */
  readonly pointer?: Element | boolean;
  /** Each run stands still until its first input or command. */
  readonly waitForInput?: boolean;
}

/** What a run is signed with. */
export interface Signature {
  /** Any but the player's own name is an alias, with an entry of its own. Default: their own. */
  readonly name?: string;
  /** If `name` is refused, use the player's own. */
  readonly orOwnName?: boolean;
}

/** What the server has made of a run. */
export interface Verdict {
  /** As the server worked it out. */
  readonly score: number;
  /** Of the signer's entry on the first board that the run counts on, if there is one. */
  readonly rank: number | null;
  /** Whether that entry is now this run. */
  readonly improved: boolean;
  readonly name: string;
  /** The replay's id, and an address at which anyone can watch it. */
  readonly replay: string;
  readonly link: string;
  /** By name, the boards that it counts on. `best` is the score of the signer's entry. */
  readonly boards: {
    readonly [name: string]: {
      readonly score: number;
      readonly rank: number;
      readonly best: number;
      readonly improved: boolean;
    };
  };
}

/** One solo run. `room.subscribe` hears when it changes. */
export interface Run {
  /** Whether it has a ticket, and so can be submitted. */
  readonly ranked: boolean;
  /** Whether its round is over. */
  readonly ended: boolean;
  /** Set once it has ended. Points that were in flight may still be added. */
  readonly score: number | null;
  /** Whether they have been, so that `score` is final. */
  readonly settled: boolean;
  /** The name to offer: the one that this player last signed with in this game. */
  readonly name: string;
  /** A `queued` run is kept on the device until the server has it. */
  readonly submission: 'none' | 'queued' | 'accepted' | 'refused';
  readonly verdict: Verdict | null;
  /** Why it is unranked, was refused, or is still queued. */
  readonly error: RoomError | null;
  /** The run so far as a replay file, for `rewatch`, `openRoom({ replay })` or `tickroom replay`. */
  serialize(): Uint8Array<ArrayBuffer>;
}

/** A room whose rules run in this page. It stands still while its tab is hidden. */
export interface SoloRoom<G extends AnyGame = AnyGame> extends Room<G> {
  readonly run: Run;
  /** Set it to stop time. */
  paused: boolean;

  /**
   * Sends the run that has ended, once however often it is called. It is kept on the device, so it
   * outlasts a lost connection or a closed tab; meanwhile the promise waits. After a refused name,
   * call it again.
   */
  submit(signature?: Signature): Promise<Verdict>;

  /** Starts a new run, with a new ticket. */
  restart(): Promise<void>;

  /** Shows the run that has ended, or another of this build, until `room.replay.close()`. */
  rewatch(file?: Uint8Array): void;
}

/** The controls of a replay that is shown. */
export interface Playback {
  /** An address at which anyone can watch it, if the server has it. */
  readonly link: string | null;
  /** Its length in seconds. */
  readonly duration: number;
  /** How far it has got. Set it to seek. */
  seconds: number;
  /** Whether the room is still winding to `seconds`, as it may for a few frames after a long jump. */
  readonly seeking: boolean;
  /** It pauses at its end, and starts again from there if this is set to false. */
  paused: boolean;
  /** From 1/16 to 16. */
  speed: number;
  /** The seat whose body is `room.me`. */
  following: number | null;
  /** Goes back to what was there before, or else to the game's own page. */
  close(): void;
}

export interface BoardEntry {
  /** From 1. No two are the same: of equal scores, the earlier is ahead. */
  readonly rank: number;
  readonly name: string;
  /** Whether `name` is an alias. */
  readonly alias: boolean;
  readonly score: number;
  /** When it was accepted, in milliseconds since 1970. */
  readonly at: number;
  /** Whether it is this player's. */
  readonly mine: boolean;
  /** The replay's id, and an address that plays it and follows this player. */
  readonly replay: string;
  readonly link: string;
}

/** A part of a board, all from one moment. */
export interface BoardPage {
  readonly wins: 'higher' | 'lower';
  readonly period: 'all' | 'daily' | 'weekly';
  /** The period's bounds, in milliseconds since 1970. */
  readonly startsAt: number | null;
  readonly endsAt: number | null;
  /** How many entries the whole board has. */
  readonly total: number;
  readonly entries: readonly BoardEntry[];
  /** This player's best. */
  readonly me: BoardEntry | null;
}

/** Leave to play one game whose log a board's `verify` will check. */
export interface Ticket {
  readonly ticket: string;
  /** `verify` is given the same, so a game that starts from it cannot be copied or chosen. */
  readonly seed: number;
  /** The name that this player last signed with. */
  readonly lastName: string;
  readonly expiresAt: number;
}

interface When {
  /** How many periods back. Default 0. */
  readonly ago?: number;
}

export interface Boards {
  /** `limit` is 10 unless given, and at most 100. */
  top(board: string, options?: When & { limit?: number; offset?: number }): Promise<BoardPage>;
  /** This player's best, and `each` entries on either side of it: 2 unless given, and at most 50. */
  around(board: string, options?: When & { each?: number }): Promise<BoardPage>;
  /** This player's best. */
  rank(board: string, options?: When): Promise<BoardEntry | null>;
  /** For a board with `verify`: call it as a game begins. */
  ticket(board?: string | readonly string[]): Promise<Ticket>;
  /** Sends that game's log, as `room.submit` sends a run. With `score`, any other is refused. */
  submit(ticket: Ticket, log: unknown, options?: Signature & { score?: number }): Promise<Verdict>;
}

export interface ReplayInfo {
  readonly id: string;
  readonly kind: 'solo' | 'round' | 'log';
  /** When it was stored, in milliseconds since 1970. */
  readonly at: number;
  readonly seconds: number;
  /** Of a run or a log. */
  readonly score: number | null;
  /** The number of a server's round. */
  readonly round: number | null;
  readonly link: string;
}

export interface Replays {
  get(id: string): Promise<ReplayInfo>;
  /** The last 50 rounds that rooms of this name have recorded, newest first. */
  ofRoom(room: string): Promise<ReplayInfo[]>;
  /** What was submitted to a board with `verify`, for the game's own engine to play. */
  log<Log = unknown>(id: string): Promise<{ log: Log; seed: number }>;
  /** Plays a replay over the page. Resolves when the viewer is back. */
  play(replay: string | { readonly link: string }, caption?: string): Promise<void>;
}

declare global {
  /** Of `<tickroom-sign>` and `<tickroom-board>`. */
  interface HTMLElementEventMap {
    saved: CustomEvent<Verdict>;
    watch: CustomEvent<BoardEntry>;
  }

  interface HTMLElementTagNameMap {
    'tickroom-board': HTMLElement;
    'tickroom-sign': HTMLElement;
  }
}
