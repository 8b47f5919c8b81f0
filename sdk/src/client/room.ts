// An open room: the API that a view calls, kept in step with what the replica says.

import type { Link } from '../link/types';
import type { Playback } from '../replays/types';
import { SEAT_KIND, numbering } from '../runtime/shapes';
import type { Point, Shapes } from '../runtime/shapes';
import {
  depthOf,
  encode,
  idOf,
  number,
  read,
  readText,
  refuseStrays,
  vectorAt,
} from '../runtime/values';
import type { Source } from '../runtime/values';
import type { ChatMessage } from '../talk/types';
import { openChat } from './chat';
import type { OpenChat } from './chat';
import { askButtons, caption, entryOf, openVote } from './company';
import type { Poll } from './company';
import { Driver } from './driver';
import type { Drives, Joining, Screen } from './driver';
import { RoomError } from './error';
import { Mirror } from './mirror';
import { viewRound } from './round';
import type { RoomStats, RoomStatus, ViewRound } from './types';
import type { Engine } from './wasm';

const STATUSES = ['connecting', 'playing', 'watching', 'closed', 'reconnecting'] as const;

/** The items of the stream that `update` returns, as `crates/web/src/drawing.rs` numbers them. */
const ITEMS = [
  'end',
  'enter',
  'leave',
  'values',
  'edit',
  'effect',
  'reply',
  'welcome',
  'refusal',
  'confirm',
] as const;

/** As `Standing` in `crates/room` numbers them. */
const STANDINGS = ['plain', 'predicted', 'confirms', 'retracted'] as const;

/** Starts the message with which a watcher says whom they follow. */
const FOLLOW = 20;

type Refusal = readonly [code: string, message: string, options: { retryMs?: number }];
type Listener = (subject: object) => void;

interface Waiting {
  resolve(): void;
  reject(error: RoomError): void;
}

/** What a room needs of the page around it. */
interface Page {
  leave(): void;
  rejoin(): void;
}

/** Implements `Room`, which has the documentation and the types that follow from a game. */
export class OpenRoom {
  status: RoomStatus = 'connecting';
  reason: RoomError | null = null;
  id = '';
  seat: number | null = null;
  epoch = 0;
  tick = 0;
  replay: Playback | null = null;
  stats: RoomStats = { roundTripMs: 0, leadMs: 0, delayMs: 0, corrections: 0, bytesIn: 0 };
  aiLines = true;
  readonly chat: OpenChat;
  readonly voteTopics: Shapes['votes'];
  /** These two are for the ready elements. */
  readonly hasTeams: boolean;
  readonly hasAi: boolean;
  readonly link: Link | null;
  readonly tickRate: number;
  readonly tune: object;
  readonly map: object;

  readonly #shapes: Shapes;
  readonly #engine: Engine;
  readonly #mirror: Mirror;
  readonly #driver: Drives;
  readonly #page: Page;
  readonly #kindOf: (name: unknown) => number;
  readonly #commands = new Map<number, Waiting>();
  readonly #effectListeners: Set<(effect: object) => void>[];
  readonly #retractListeners = new Set<(effect: object) => void>();
  readonly #placedListeners = new Set<(me: object) => void>();
  readonly #entityListeners = { enter: new Set<Listener>(), leave: new Set<Listener>() };
  readonly #subscribers = new Set<() => void>();
  #controls: Record<string, unknown> = {};
  #body = 0;
  #following: number | null = null;
  #placement = 0;
  #placing = false;
  #viewTick = 0;
  #tickDrawnAt = 0;
  #notifying = false;

  constructor(joining: Joining & { readonly page: Page }) {
    const { shapes } = joining.game;
    this.#shapes = shapes;
    this.#engine = joining.engine;
    this.#page = joining.page;
    this.#mirror = new Mirror(shapes, (event, entity) => {
      for (const listener of this.#entityListeners[event]) queueMicrotask(() => listener(entity));
    });
    this.#kindOf = numbering('kind', shapes.kinds, SEAT_KIND + 1);
    this.#effectListeners = shapes.effects.map(() => new Set());
    this.link = joining.exchange?.link ?? null;
    this.tickRate = shapes.tickRate;
    this.tune = shapes.tune;
    this.map = shapes.map;
    this.voteTopics = shapes.votes;
    this.hasTeams = shapes.teams.length > 0;
    this.hasAi = shapes.ai !== null;
    const hearers = new Set<(said: ChatMessage) => void>();
    this.chat = openChat(
      this,
      shapes,
      (listener) => listen(hearers, listener),
      (said) => {
        for (const listener of hearers) queueMicrotask(() => listener(said));
      },
    );

    const screen: Screen = {
      draw: (stream, now) => this.#apply(stream, now),
      releaseControls: () => (this.#controls = {}),
      close: (reason) => this.#close(reason),
      clear: () => {
        this.#mirror.clear();
        this.#placement = 0;
        this.#dropCommands();
      },
      notify: () => this.#notify(),
      hear: (message) => {
        this.chat.hear(message);
        this.#notify();
      },
    };
    this.#driver = joining.drive?.(screen, this) ?? new Driver(joining, screen);
    this.#driver.start();
  }

  get invitation(): string {
    return this.link?.url ?? new URL(`?room=${encodeURIComponent(this.id)}`, location.href).href;
  }

  get me(): object | undefined {
    const followed = this.#following !== null && entryOf(this, this.#following)?.body;
    return this.#drawn().get(followed || this.#body);
  }

  get following(): number | null {
    return this.replay ? this.replay.following : this.#following;
  }

  follow(seat: number | null): void {
    if (this.replay) return void (this.replay.following = seat);
    if (this.seat !== null) throw new RoomError('not-watching', 'Only a watcher follows a player.');
    const number = ((this.#following = seat) ?? -1) + 1;
    this.#driver.connection.post?.(Uint8Array.of(FOLLOW, number, number >> 8));
    this.#notify();
  }

  get vote(): object | null {
    return openVote(this, this.#poll);
  }

  get #poll(): Poll | undefined {
    return (this.shared as { vote?: Poll }).vote;
  }

  async callVote(topic: string): Promise<void> {
    numbering('vote', this.voteTopics)(topic);
    return this.command('$call', { topic });
  }

  async castVote(choice: string): Promise<void> {
    const option = (this.vote as Shapes['votes'][0] | null)?.options.indexOf(choice) ?? -1;
    if (option < 0) throw new RoomError('refused', 'No open vote has that option.');
    return this.command('$cast', { number: this.#poll!.number, option });
  }

  askButtons(): object[] {
    return askButtons(this, this.#shapes.ai?.ask);
  }

  ask({ seat, name, args }: Record<string, unknown>): Promise<void> {
    return this.command('$ask', { seat, name, args });
  }

  get viewTick(): number {
    this.#drawn();
    return this.#viewTick;
  }

  get shared(): object {
    return this.#drawn().shared;
  }

  get roster(): readonly object[] {
    return this.#drawn().all(SEAT_KIND);
  }

  get headcount(): number {
    return this.#drawn().headcount;
  }

  get round(): ViewRound {
    const { round } = this.#drawn();
    const sinceTick = ((performance.now() - this.#tickDrawnAt) / 1000) * this.tickRate;
    return viewRound(round, this.tick + Math.min(sinceTick, 1), this.tickRate);
  }

  get isStoringResults(): boolean {
    return this.#drawn().round.storage === 'pending';
  }

  get showsUnsavedResults(): boolean {
    const { phase, storage } = this.#mirror.round;
    return phase === 'over' && storage === 'unsaved';
  }

  all(kind: string): readonly object[] {
    return this.#drawn().all(this.#kindOf(kind));
  }

  get(id: number | null): object | undefined {
    return this.#drawn().get(id ?? 0);
  }

  poseAt(id: number | null, tick: number): object | undefined {
    if (this.#engine.exports.pose_at(idOf(id ?? 0, 'room.poseAt'), tick) === 0) return undefined;
    const next = this.#engine.takeNumbers();
    return { pos: this.#point(next), heading: next() };
  }

  input(values: Record<string, unknown>): void {
    const { input } = this.#shapes;
    refuseStrays('input', input, values);
    const numbers = encode(input, { ...this.#controls, ...values });
    // A pulse is for this call alone.
    for (const { key, type } of input.fields) {
      if (type !== 'pulse' && Object.hasOwn(values, key)) this.#controls[key] = values[key];
    }
    this.#setInput(numbers);
  }

  move({ pos, heading = 0 }: { pos: Point; heading?: number }): void {
    const { claims, dimensions, input } = this.#shapes;
    if (!claims) throw new TypeError("`room.move` needs a kind with `body: { move: 'owner' }`");
    const z = depthOf(pos, 'pos', dimensions);
    const claim = [1, pos.x, pos.y, z, number(heading, 'heading')];
    if (!claim.every(Number.isFinite)) throw new RangeError('`room.move` takes finite numbers');
    this.#drawn();
    // The page worked this pose out before it could hear that its body has been placed.
    if (!this.#placing) this.#setInput([...encode(input, this.#controls), ...claim]);
  }

  #setInput(numbers: readonly number[]): void {
    if (!this.#seated) return;
    this.#engine.giveNumbers(numbers);
    this.#engine.exports.set_input(performance.now());
    this.#send();
  }

  async command(name: string, args: unknown = {}): Promise<void> {
    const { commands } = this.#shapes;
    if (!this.#seated) {
      const message = `Only a player can send commands, and this room is ${this.status}.`;
      throw new RoomError('not-playing', message);
    }
    let command: number;
    try {
      command = numbering('command', commands)(name);
      const numbers = encode(commands[command], args);
      refuseStrays('argument', commands[command], args as object);
      this.#engine.giveNumbers(numbers);
    } catch (cause) {
      throw new RoomError('bad-command', (cause as Error).message, { cause });
    }
    const ticket = this.#engine.exports.command(command);
    if (ticket === 0) throw new RoomError('bad-command', readText(this.#engine.takeNumbers()));
    this.#send();
    return new Promise((resolve, reject) => this.#commands.set(ticket, { resolve, reject }));
  }

  on(effect: string, listener: (effect: object) => void): () => void {
    if (effect === 'retract') return listen(this.#retractListeners, listener);
    if (effect === 'leave') return listen(this.#entityListeners.leave, listener);
    if (effect === 'enter') {
      // Most of what a view will draw is there before `openRoom` resolves.
      const listeners = this.#entityListeners.enter;
      for (const entity of this.#drawn().everything) {
        queueMicrotask(() => listeners.has(listener) && listener(entity));
      }
      return listen(listeners, listener);
    }
    if (effect === 'placed') {
      // The first placing is usually over before `openRoom` resolves.
      const me = this.me;
      if (me) queueMicrotask(() => this.#placedListeners.has(listener) && listener(me));
      return listen(this.#placedListeners, listener);
    }
    return listen(
      this.#effectListeners[numbering('effect', this.#shapes.effects)(effect)],
      listener,
    );
  }

  subscribe(listener: () => void): () => void {
    return listen(this.#subscribers, listener);
  }

  leave(): void {
    if (this.status !== 'closed') {
      this.#engine.exports.leave();
      this.#send();
    }
    this.#close(null);
    this.#page.leave();
  }

  rejoin(): void {
    this.#page.rejoin();
  }

  /** While it reconnects, the replica keeps the controls and the commands for the seat. */
  get #seated(): boolean {
    return this.seat !== null && (this.status === 'playing' || this.status === 'reconnecting');
  }

  #drawn(): Mirror {
    this.#driver.catchUp();
    return this.#mirror;
  }

  /** No listener runs in here, since one might call the engine and overwrite the stream. */
  #apply(next: Source, now: number): void {
    let changed = false;
    let refusal: Refusal | undefined;
    for (let item = ITEMS[next()]; item !== 'end'; item = ITEMS[next()]) {
      changed ||= item !== 'refusal';
      if (item === 'effect') this.#playEffect(next);
      else if (item === 'reply') this.#settle(next(), readText(next), readText(next));
      else if (item === 'refusal')
        refusal = [readText(next), readText(next), { retryMs: next() || undefined }];
      else if (item === 'welcome') this.#welcome(readText(next), next(), next());
      else this.#mirror[item](next);
    }
    const [status, tick] = [STATUSES[next()], next()];
    this.#body = next();
    this.#viewTick = next();
    if (changed) this.#mirror.carry();
    this.#noticePlacing();
    this.stats = {
      roundTripMs: next(),
      leadMs: next(),
      delayMs: next(),
      corrections: next(),
      bytesIn: next(),
    };
    if (tick !== this.tick) {
      // A view that only subscribes still sees the round's timer run.
      changed ||= Boolean(this.#mirror.round.endsAt);
      this.tick = tick;
      this.#tickDrawnAt = now;
    }
    if (changed) this.#notify();
    if (status !== this.status || refusal?.[0] !== this.reason?.code) {
      this.#become(status, refusal ? new RoomError(...refusal) : null);
    }
  }

  #noticePlacing(): void {
    const [me, placement] = [this.#mirror.get(this.#body), this.#mirror.placement(this.#body)];
    if (!me || placement === this.#placement) return;
    this.#placement = placement;
    this.#placing = true;
    for (const listener of this.#placedListeners) queueMicrotask(() => listener(me));
    queueMicrotask(() => (this.#placing = false));
  }

  /** The engine always gives three axes. */
  #point(next: Source): Point {
    return vectorAt([next(), next(), next()], 0, this.#shapes.dimensions);
  }

  #become(status: RoomStatus, reason: RoomError | null): void {
    const { connection } = this.#driver;
    if (status !== 'closed') {
      // The replica has given this socket up, and in a hidden tab the next may be long in coming.
      if (status === 'reconnecting' && this.status !== status) connection.close();
      this.status = status;
      this.reason = reason;
      this.#notify();
    } else if (connection.authFailure) {
      this.#close(connection.authFailure);
    } else if (!connection.reached) {
      this.#close(new RoomError('unreachable', 'The server did not accept the connection.'));
    } else if (!(reason && this.#driver.recover(reason, this.status === 'connecting'))) {
      this.#close(reason);
    }
  }

  #welcome(id: string, epoch: number, seat: number): void {
    this.id = id;
    this.epoch = epoch;
    this.seat = seat < 0 ? null : seat;
    if (this.#following !== null) queueMicrotask(() => this.follow(this.#following));
  }

  #playEffect(next: Source): void {
    const [message, tick, standing] = [next(), next(), STANDINGS[next()]];
    const [placed, at] = [next(), this.#point(next)];
    const shape = this.#shapes.effects[message];
    const effect = {
      ...(read(shape, next) as object),
      effect: shape.name,
      at: placed ? at : null,
      tick,
      predicted: standing === 'predicted' || standing === 'retracted',
      confirms: standing === 'confirms',
    };
    const captions = this.#shapes.ai?.[shape.name as 'say'];
    if (captions?.[(effect as { name?: string }).name!]) {
      if (shape.name === 'say' && !this.aiLines) return;
      queueMicrotask(() =>
        Object.assign(effect, { text: caption(this, captions, effect as never) }),
      );
    }
    const listeners =
      standing === 'retracted' ? this.#retractListeners : this.#effectListeners[message];
    // Each in a task of its own, so that one that throws does not stop the others.
    for (const listener of listeners) queueMicrotask(() => listener(effect));
  }

  #settle(ticket: number, code: string, message: string): void {
    const waiting = this.#commands.get(ticket);
    this.#commands.delete(ticket);
    if (code === '') waiting?.resolve();
    else waiting?.reject(new RoomError(code, message));
  }

  #notify(): void {
    if (this.#notifying) return;
    this.#notifying = true;
    queueMicrotask(() => {
      this.#notifying = false;
      for (const listener of this.#subscribers) queueMicrotask(listener);
    });
  }

  #send(): void {
    this.#driver.connection.send();
  }

  #dropCommands(): void {
    const unanswered = new RoomError('closed', 'The room closed before the command was answered.');
    for (const waiting of this.#commands.values()) waiting.reject(unanswered);
    this.#commands.clear();
  }

  #close(reason: RoomError | null): void {
    if (this.status === 'closed') return;
    this.status = 'closed';
    this.reason = reason;
    this.#driver.stop();
    this.#dropCommands();
    this.#notify();
  }
}

/** What is left out takes its `init`, so a misspelt name would otherwise pass unnoticed. */
function listen<T>(listeners: Set<T>, listener: T): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
