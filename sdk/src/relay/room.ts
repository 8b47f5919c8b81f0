// An open relay room: the API that a page calls, on top of an ordinary room's seats and connection.

import { Emitter } from '../client/emitter';
import type { RoomError } from '../client/error';
import type { OpenRoom } from '../client/room';
import type { RoomStats, RoomStatus, ViewRound } from '../client/types';
import type { Chat } from '../talk/types';
import type { Channel, Hearer } from './channel';
import { Hosting } from './hosting';
import { Objects } from './objects';
import { Players } from './players';
import type { Player } from './players';
import { Shared } from './shared';
import type { Coding } from './state';
import { Stateful } from './stateful';
import { fromJson, nameOf, toJson } from './values';

const INPUT = '$input';
/** The room's own events, and the names that Tickroom keeps for itself. */
const INTERNAL = /^(join|leave|host|object|owner|destroy|shared|status|error)$|^[_$]/;

/** Implements `RelayRoom`, which has the documentation. */
export class OpenRelay {
  readonly objects: Objects;
  readonly shared: Shared;
  readonly inputs = {
    send: (input: unknown): void => this.#sendInput((this.#lastInput = toJson(input)), false),
    on: (listener: () => void): (() => void) => this.#events.on(INPUT, listener),
  };
  /** Resolves with the first frame, or rejects if the room closes before it. */
  readonly ready: Promise<void>;

  readonly #room: OpenRoom;
  readonly #channel: Channel;
  readonly #events = new Emitter();
  readonly #players: Players;
  readonly #hosting: Hosting;
  readonly #listeners = new AbortController();
  #hostSeat: number | null = null;
  #host: Player | null = null;
  #lastInput: string | undefined;
  #status: RoomStatus;

  constructor(room: OpenRoom, channel: Channel, coding: Coding) {
    [this.#room, this.#channel, this.#status] = [room, channel, room.status];
    const newState = (): Stateful => new Stateful(coding, 1000 / room.tickRate);
    const context = { room, channel, events: this.#events, newState };
    this.#players = new Players(context);
    this.#hosting = new Hosting(context);
    this.objects = new Objects(context, this.#players);
    this.shared = new Shared(context);
    if (room.seat === null) channel.close();

    const { signal } = this.#listeners;
    document.addEventListener('visibilitychange', () => channel.flush(), { signal });
    room.subscribe(() => this.#follow());
    this.ready = new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(room.reason));
      channel.listen(this.#hearer(resolve));
    });
    this.#follow();
  }

  get status(): RoomStatus {
    return this.#room.status;
  }

  get reason(): RoomError | null {
    return this.#room.reason;
  }

  get id(): string {
    return this.#room.id;
  }

  get seat(): number | null {
    return this.#room.seat;
  }

  get me(): Player {
    return this.#players.me;
  }

  get players(): readonly Player[] {
    return this.#players.all;
  }

  get host(): Player | null {
    return this.#host;
  }

  get isHost(): boolean {
    return this.#hosting.isHost;
  }

  get stats(): RoomStats {
    const { stats } = this.#room;
    // A relay room has no input to be early or late.
    return { ...stats, leadMs: NaN, bytesIn: stats.bytesIn + this.#channel.bytesIn };
  }

  // What tools read of any room, through `globalThis.tickroom`.

  get epoch(): number {
    return this.#room.epoch;
  }

  get tick(): number {
    return this.#room.tick;
  }

  get roster(): readonly object[] {
    return this.#room.roster;
  }

  get round(): ViewRound {
    return this.#room.round;
  }

  get chat(): Chat {
    return this.#room.chat;
  }

  get vote(): object | null {
    return this.#room.vote;
  }

  get voteTopics(): readonly object[] {
    return this.#room.voteTopics;
  }

  callVote(topic: string): Promise<void> {
    return this.#room.callVote(topic);
  }

  castVote(option: string): Promise<void> {
    return this.#room.castVote(option);
  }

  onVote(listener: (result: object) => void): () => void {
    return this.#room.on('vote', listener);
  }

  send(type: string, payload?: unknown, to?: Player | number): void {
    if (INTERNAL.test(nameOf("a message's type", type))) {
      throw new TypeError(`'${type}' is an internal name; give the message another type`);
    }
    // A recipient who is missing must never make a message public.
    const seat = arguments.length < 3 ? -1 : typeof to === 'number' ? to : to?.seat;
    if (arguments.length >= 3 && !(Number.isInteger(seat) && seat! >= 0)) {
      throw new TypeError('`to` must be a player or a seat; leave it out to send to all');
    }
    const hasGone = typeof to === 'object' && this.#players.in(seat!) !== to;
    if (!hasGone) this.#channel.request('send', [seat!, type, toJson(payload)]);
  }

  on(event: string, listener: () => void): () => void {
    const present: Record<string, Iterable<unknown>> = { join: this.players, object: this.objects };
    const backlog = Object.hasOwn(present, event) ? Array.from(present[event], (it) => [it]) : [];
    return this.#events.on(event, listener, event === 'shared' ? this.shared : backlog);
  }

  onHost(start: (checkpoint: unknown) => unknown): () => void {
    return this.#hosting.onHost(start);
  }

  onHostTick(hz: number, tick: (dt: number) => void): () => void {
    return this.#hosting.onTick(hz, tick);
  }

  checkpoint(value: unknown): boolean {
    return this.#hosting.save(value);
  }

  leave(): void {
    this.#channel.drain();
    this.#room.leave();
    this.#follow();
  }

  #follow(): void {
    this.#players.readRoster();
    const { status } = this.#room;
    if (status === 'closed') {
      this.#channel.close();
      this.#hosting.become(false);
      this.#listeners.abort();
    }
    if (status === this.#status) return;
    if (this.#status === 'reconnecting') this.#repeatInput();
    this.#events.emit('status', (this.#status = status));
  }

  /** Input that could not be sent in its time is of no use, but for the latest. */
  #sendInput(json: string, isRepeat: boolean): void {
    if (this.isHost) this.#takeInput(this.me, json, isRepeat);
    else if (this.status === 'playing') this.#channel.request('input', [json, isRepeat]);
  }

  #repeatInput(): void {
    if (this.#lastInput !== undefined) this.#sendInput(this.#lastInput, true);
  }

  #takeInput(from: Player, json: string, isRepeat: boolean): void {
    from.input = fromJson(json);
    if (!isRepeat) this.#events.emit(INPUT, from.input, from);
  }

  #noticeHost(): void {
    const host = this.#players.in(this.#hostSeat);
    this.#hosting.become(host === this.me);
    if (host === this.#host) return;
    this.#host = host;
    for (const player of this.players) {
      player.isHost = player === host;
      player.input = undefined;
    }
    this.#repeatInput();
    this.#events.emit('host', host);
  }

  #hearer(onFrame: () => void): Hearer {
    const players = this.#players;
    return {
      item: (item) => {
        if (item.kind === 'player') players.hear(item);
        else if (item.kind === 'object') this.objects.hear(item);
        else if (item.kind === 'shared') this.shared.hear(item.name, item.doc.shape);
        else this.#hosting.checkpoint = item.doc.shape;
      },
      gone: ({ kind, name }) => {
        if (kind === 'player') players.remove(Number(name));
        else if (kind === 'object') this.objects.forget(name);
        else if (kind === 'shared') this.shared.hear(name);
      },
      host: (seat) => {
        this.#hostSeat = seat;
        this.#noticeHost();
      },
      message: (from, type, json) => {
        if (!INTERNAL.test(type)) this.#events.emit(type, fromJson(json), players.sender(from));
      },
      input: (from, json, isRepeat) => {
        if (this.isHost) this.#takeInput(players.sender(from), json, isRepeat);
      },
      error: (error) => this.#events.emit('error', error) || reportError(error),
      done: () => {
        this.#noticeHost();
        onFrame();
      },
    };
  }
}
