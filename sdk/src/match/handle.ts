// The handle that matchmaking gives a page: from the queue to a room, and back.
//
// The server says where the player is to be. This only follows its latest word, so any order of
// words, refusals and lost sockets ends with both agreeing.

import { Emitter } from '../client/emitter';
import { RoomError } from '../client/error';
import { load } from '../client/lazy';
import type { Loaded } from '../client/open';
import { Reloads } from '../client/reloads';
import { siteFor } from '../client/site';
import type { Site } from '../client/site';
import { Visit } from '../client/visit';
import type { GameModule } from '../client/wasm';
import { loadEither } from '../relay/connect';
import { bareLink, codeIn, linkWith, partyFor } from './links';
import type { OpenSession } from './session';
import { Stay } from './stay';
import { Ticket } from './ticket';
import type { Word } from './ticket';
import type { Match, MatchOptions, MatchStatus } from './types';

/** The ways in which a room that the queue has filled lets a player go. */
const MOVE_ON = ['match-over', 'match-off', 'room-over', 'room-full'];
/** After a match is called off, how long the server has to say that the player has their place back. */
const WORD_MS = 500;

export type Wish =
  { want: 'match'; resumes: boolean } | { want: 'lobby' } | { want: 'code'; code: string };

/** The room that this page left last. Its seat there may not have been freed yet. */
let lastLeft: string | undefined;
/** A player is in one queue or room at a time. */
let current: Handle | undefined;

/** Implements `Match`, which has the documentation. */
export class Handle {
  rating: number | null = null;
  error: RoomError | null = null;

  readonly #options: MatchOptions;
  readonly #site: Site;
  readonly #events = new Emitter();
  /** Whether a failure gets a notice over the page. */
  readonly #explains: boolean;
  #former: Handle | undefined;
  #wish: Wish;
  #game: GameModule | undefined;
  /** What the next room will run on, made ready while the player queues. */
  #loading: Promise<Loaded> | undefined;
  #ticket: Ticket | undefined;
  #word: Word = { waitingFor: 'server' };
  #stay: Stay | undefined;
  #rest: 'idle' | 'closed' | undefined;
  #wantsAnother = false;
  #timer = 0;

  constructor(wish: Wish, options: MatchOptions, explains: boolean) {
    // A code may be wrong, and that must not cost the player their place or their match.
    if (wish.want === 'code') this.#former = current;
    else current?.cancel();
    // oxlint-disable-next-line no-this-alias -- It is kept for the next one to cancel.
    current = this;
    [this.#wish, this.#options, this.#explains] = [wish, options, explains];
    this.#site = siteFor(options);
    this.#events.on('matchEnded', () => void this.#readRating());
    this.#ready().then(
      ({ game }) => {
        this.#game = game;
        if (!this.#rest && !this.#ticket) this.#ask();
      },
      (error: RoomError) => this.#fail(error),
    );
  }

  get session(): OpenSession | null {
    // A duel's winner keeps their room while they wait for the next challenger.
    const isQueued = this.#word.room === undefined && this.#word.waitingFor !== 'server';
    const session = this.#stay?.session;
    return session && !(isQueued && session.status === 'waiting') ? session : null;
  }

  get status(): MatchStatus {
    return this.#rest ?? this.session?.status ?? 'searching';
  }

  get position(): number | null {
    return this.status === 'searching' ? (this.#word.position ?? null) : null;
  }

  get waitingFor(): Match['waitingFor'] {
    if (this.status === 'searching') return this.#word.waitingFor ?? 'room';
    if (this.status !== 'waiting') return null;
    return this.needed === 0 && this.session!.leader ? 'leader' : 'players';
  }

  get needed(): number {
    if (this.status === 'searching') return this.#word.needed ?? 0;
    const least = this.status === 'waiting' ? this.#game!.shapes.match!.minPlayers : 0;
    return Math.max(0, least - this.players.length);
  }

  get code(): string | null {
    return codeIn(this.#stay?.name);
  }

  get link(): string | null {
    return this.code && linkWith('lobby', this.code);
  }

  get players(): Match['players'] {
    return this.session?.players ?? [];
  }

  get opponents(): Match['opponents'] {
    return this.session?.opponents ?? [];
  }

  get teams(): Match['teams'] {
    return this.session?.teams ?? [];
  }

  get scores(): Match['scores'] {
    return this.session?.scores ?? {};
  }

  on(event: string, listener: () => void): () => void {
    const { session, isPlaying } = this.#stay ?? {};
    const present = event === 'room' ? [session?.room, session] : [session];
    const isNews = session && (event === 'room' || (event === 'matched' && isPlaying));
    return this.#events.on(event, listener, isNews ? [present] : []);
  }

  requeue(): void {
    if (this.#rest === 'closed') return;
    const preset = this.#game?.shapes.match?.preset;
    if (preset === 'private') throw new RoomError('private-only', 'This game has no queue.');
    // The break ends in the queue anyway, and a loser who left now would take the winner's challenger.
    this.#wantsAnother = this.status === 'over' && preset !== 'arena' && this.code === null;
    if (!this.#wantsAnother) this.#search();
  }

  #search(): void {
    this.#wantsAnother = false;
    this.#stop(undefined);
    this.#wish = { want: 'match', resumes: false };
    if (this.#game) this.#ask();
  }

  cancel(): void {
    if (this.#rest !== 'closed') this.#stop('closed');
  }

  #ready(): Promise<Loaded> {
    if (this.#loading) return this.#loading;
    const loading = (this.#loading = loadEither(this.#site.files));
    loading.catch(() => this.#loading === loading && (this.#loading = undefined));
    return loading;
  }

  #ask(): void {
    // Whichever room the page enters is the replay that its address names.
    if (new URLSearchParams(location.search).get('replay')) return this.#hear({ room: 'replay' });
    const wish = (): object => {
      const { party, requeue = true } = this.#options;
      return { ...this.#wish, party: partyFor(party), stays: requeue, after: lastLeft };
    };
    const hear = (word: Word): void => this.#hear(word);
    this.#ticket = new Ticket(this.#site, this.#game!, {
      wish,
      hear,
      fail: (error) => this.#fail(error),
    });
    void this.#ready();
  }

  #hear(word: Word): void {
    if (word.rating !== undefined) {
      this.rating = word.rating;
      return;
    }
    clearTimeout(this.#timer);
    this.#word = word;
    if (word.room !== undefined && word.room !== this.#stay?.name) this.#enter(word.room);
    this.#events.emit('change');
  }

  #enter(room: string): void {
    const former = this.#former;
    this.#former = undefined;
    former?.cancel();
    this.#leaveRoom();
    const [loading, isPrivate] = [this.#ready(), codeIn(room) !== null];
    if (lastLeft === room) lastLeft = undefined;
    this.#loading = undefined;
    this.#stay = new Stay(room, loading, {
      options: this.#options,
      events: this.#events,
      expected: isPrivate ? [] : MOVE_ON,
      onChange: () => {
        // The queue has no more to say to someone in a lobby.
        if (isPrivate) this.#ticket?.close();
        else if (this.#ticket) void this.#ready();
        // Without a ticket, a duel's winner would wait for ever.
        else if (this.#stay?.session?.status === 'waiting') return this.#search();
        this.#events.emit('change');
      },
      onEnd: (reason) => this.#roomEnded(reason, isPrivate),
    });
  }

  #roomEnded(reason: RoomError | null, isPrivate: boolean): void {
    const { name, hasPlayed } = this.#stay!;
    if (!reason) return this.cancel();
    if (isPrivate || !MOVE_ON.includes(reason.code)) {
      // The room's own notice says why, and may be reloading the page for a seat that is still there.
      this.#stay = undefined;
      return this.#close(reason);
    }
    if (hasPlayed && this.#options.requeue === false && !this.#wantsAnother)
      return this.#stop('idle');
    if (reason.code !== 'match-off') return this.#search();
    this.#leaveRoom();
    if (this.#word.room === name) this.#timer = setTimeout(() => this.#search(), WORD_MS);
    this.#events.emit('change');
  }

  #leaveRoom(): void {
    lastLeft = this.#stay?.name ?? lastLeft;
    this.#stay?.leave();
    this.#stay = undefined;
  }

  #stop(rest: 'idle' | 'closed' | undefined): void {
    if (current === this) current = this.#former ?? current;
    clearTimeout(this.#timer);
    this.#ticket?.close();
    this.#leaveRoom();
    [this.#rest, this.#ticket, this.#word] = [rest, undefined, { waitingFor: 'server' }];
    this.#events.emit('change');
  }

  /** Of the queue. */
  #fail(error: RoomError): void {
    // A deploy or another tab ends the room too, and that must not look like walking out.
    this.#ticket = undefined;
    if (this.#rest === 'closed' || this.#stay?.session) return;
    if (error.code === 'replaced' && current !== this) return this.cancel();
    // Trying again reloads the page, which should then get further.
    if (error.code === 'bad-code' && this.#explains)
      history.replaceState(history.state, '', bareLink());
    this.#close(error);
    const { folder } = this.#site;
    if (!this.#explains && error.code !== 'build-changed') return;
    const visit = new Visit(folder, new Reloads(folder), this.#options);
    if (this.#game) void visit.close(this.#game, error);
    else visit.fail(error);
  }

  #close(error: RoomError): void {
    this.error = error instanceof RoomError ? error : new RoomError('unreachable', String(error));
    this.#stop('closed');
    this.#events.emit('error', this.error);
  }

  async #readRating(): Promise<void> {
    if (this.rating === null) return;
    const records = await load()
      .then(({ player }) => player.records())
      .catch(() => undefined);
    this.rating = records?.rating ?? this.rating;
    this.#events.emit('change');
  }
}
