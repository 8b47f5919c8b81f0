// A player's stay in one room that matchmaking has sent them to, and the matches that it sees.

import type { Emitter } from '../client/emitter';
import type { RoomError } from '../client/error';
import type { Loaded } from '../client/open';
import { enterEither } from '../relay/connect';
import { OpenSession } from './session';
import type { MatchOptions, MatchResult } from './types';

const UNKNOWN: MatchResult = { outcome: 'unknown', forfeit: false, winners: [], places: [] };

export interface Stayer {
  readonly options: MatchOptions;
  readonly events: Emitter;
  /** The endings after which the player is to queue again. */
  readonly expected: readonly string[];
  onChange(): void;
  /** With null, the page itself has left the room. It is not called after `leave`. */
  onEnd(reason: RoomError | null): void;
}

export class Stay {
  readonly name: string;
  session: OpenSession | undefined;
  /** Whether a match with this player in it is under way. */
  isPlaying = false;
  hasPlayed = false;

  readonly #stayer: Stayer;
  readonly #left = new AbortController();
  /** The last match that has been announced. */
  #round = 0;

  constructor(name: string, loading: Promise<Loaded>, stayer: Stayer) {
    [this.name, this.#stayer] = [name, stayer];
    this.#enter(loading).catch((reason: RoomError | null) => this.#end(reason));
  }

  leave(): void {
    this.session?.room.leave();
    this.#left.abort();
  }

  async #enter(loading: Promise<Loaded>): Promise<void> {
    const { options, expected, events } = this.#stayer;
    const { signal } = this.#left;
    const where = { ...options, room: this.name, watch: false };
    const { room, relay } = await enterEither(where, { load: () => loading, signal, expected });
    const session = new OpenSession(room, relay ?? room, (await loading).game.shapes);
    if (signal.aborted) return;
    this.session = session;
    // Results that are up when a player comes in are of a match that they had no part in.
    this.#round = session.result ? session.round : 0;
    events.emit('room', session.room, session);
    const follow = (): void => {
      if (signal.aborted) return;
      this.#announce(session);
      if (room.status === 'closed') this.#end(room.reason);
      else this.#stayer.onChange();
    };
    room.subscribe(follow);
    follow();
  }

  #announce(session: OpenSession): void {
    const { round, result } = session;
    if (round > this.#round) {
      if (this.isPlaying) this.#finish(UNKNOWN);
      [this.#round, this.isPlaying, this.hasPlayed] = [round, true, true];
      this.#stayer.events.emit('matched', session);
    }
    if (this.isPlaying && result && round === this.#round) this.#finish(result);
  }

  #finish(result: MatchResult): void {
    this.isPlaying = false;
    this.#stayer.events.emit('matchEnded', result);
  }

  #end(reason: RoomError | null): void {
    if (this.#left.signal.aborted) return;
    if (this.isPlaying && this.#stayer.expected.includes(reason?.code ?? '')) this.#finish(UNKNOWN);
    this.#stayer.onEnd(reason);
  }
}
