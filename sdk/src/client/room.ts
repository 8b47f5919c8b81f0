// An open room: the socket and the timers that drive the replica, and the API that a view calls.

import { SEAT_KIND, numbering } from '../runtime/shapes';
import type { Shape, Shapes } from '../runtime/shapes';
import { encode, read, readText } from '../runtime/values';
import type { Source } from '../runtime/values';
import { RoomError } from './error';
import { Mirror } from './mirror';
import type { RoomStats, RoomStatus } from './types';
import type { Engine, GameModule } from './wasm';

const STATUSES: readonly RoomStatus[] = ['connecting', 'playing', 'watching', 'closed'];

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
] as const;

interface Waiting {
  resolve(): void;
  reject(error: RoomError): void;
}

/** Implements `Room`, which has the documentation and the types that follow from a game. */
export class OpenRoom {
  status: RoomStatus = 'connecting';
  reason: RoomError | null = null;
  id = '';
  seat: number | null = null;
  epoch = 0;
  tick = 0;
  stats: RoomStats = { roundTripMs: 0, leadMs: 0, delayMs: 0, corrections: 0, bytesIn: 0 };
  readonly tickRate: number;
  readonly tune: object;
  readonly map: object;

  readonly #shapes: Shapes;
  readonly #engine: Engine;
  readonly #mirror: Mirror;
  readonly #socket: WebSocket;
  readonly #kindOf: (name: unknown) => number;
  readonly #controls: Record<string, unknown> = {};
  readonly #commands = new Map<number, Waiting>();
  readonly #effectListeners: Set<(effect: object) => void>[];
  readonly #subscribers = new Set<() => void>();
  /** Ends everything that the room has started in the page. */
  readonly #stop = new AbortController();
  #opened = false;
  #body = 0;
  #tickDrawnAt = 0;
  #frameDrawn: unknown;
  #timer = 0;
  #notifying = false;

  constructor(game: GameModule, engine: Engine, address: URL, hello: readonly number[]) {
    const { shapes } = game;
    this.#shapes = shapes;
    this.#engine = engine;
    this.#mirror = new Mirror(shapes);
    this.#kindOf = numbering('kind', shapes.kinds, SEAT_KIND + 1);
    this.#effectListeners = shapes.effects.map(() => new Set());
    this.tickRate = shapes.tickRate;
    this.tune = shapes.tune;
    this.map = shapes.map;

    const { signal } = this.#stop;
    const socket = (this.#socket = new WebSocket(address));
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => this.#open(game, hello), { signal });
    socket.addEventListener('message', (event) => this.#receive(event.data), { signal });
    socket.addEventListener('close', () => this.#lose(), { signal });
    document.addEventListener('visibilitychange', () => this.#update(), { signal });
  }

  get me(): object | undefined {
    return this.#drawn().get(this.#body);
  }

  get shared(): object {
    return this.#drawn().shared;
  }

  get roster(): readonly object[] {
    return this.#drawn().all(SEAT_KIND);
  }

  get round(): object {
    const { phase, number, endsAt, results = [] } = this.#drawn().round;
    const sinceTick = Math.min((performance.now() - this.#tickDrawnAt) / 1000, 1 / this.tickRate);
    const seconds = ((endsAt as number) - this.tick) / this.tickRate - sinceTick;
    const named = (result: { team: string }): object => ({ ...result, team: result.team || null });
    return {
      phase,
      number,
      secondsLeft: endsAt ? Math.max(0, seconds) : null,
      results: (results as { team: string }[]).map(named),
    };
  }

  all(kind: string): readonly object[] {
    return this.#drawn().all(this.#kindOf(kind));
  }

  get(id: number | null): object | undefined {
    return this.#drawn().get(id ?? 0);
  }

  input(values: Record<string, unknown>): void {
    const { input } = this.#shapes;
    const unknown = Object.keys(values).find(
      (key) => !input.fields.some((field: Shape) => field.key === key),
    );
    if (unknown !== undefined) numbering('input', input.fields)(unknown);
    const numbers = encode(input, { ...this.#controls, ...values });
    Object.assign(this.#controls, values);
    if (this.status !== 'playing') return;
    this.#engine.giveNumbers(numbers);
    this.#engine.exports.set_input(performance.now());
    this.#send();
  }

  async command(name: string, args: unknown = {}): Promise<void> {
    const { commands } = this.#shapes;
    if (this.status !== 'playing') {
      throw new RoomError(
        'not-playing',
        `Only a player can send commands, and this room is ${this.status}.`,
      );
    }
    let command: number;
    try {
      command = numbering('command', commands)(name);
      this.#engine.giveNumbers(encode(commands[command], args));
    } catch (cause) {
      throw new RoomError('bad-command', (cause as Error).message, { cause });
    }
    const ticket = this.#engine.exports.command(command);
    if (ticket === 0) throw new RoomError('bad-command', readText(this.#engine.takeNumbers()));
    this.#send();
    return new Promise((resolve, reject) => this.#commands.set(ticket, { resolve, reject }));
  }

  on(effect: string, listener: (effect: object) => void): () => void {
    return listen(
      this.#effectListeners[numbering('effect', this.#shapes.effects)(effect)],
      listener,
    );
  }

  subscribe(listener: () => void): () => void {
    return listen(this.#subscribers, listener);
  }

  leave(): void {
    if (this.#opened && this.status !== 'closed') {
      this.#engine.exports.leave();
      this.#send();
    }
    this.#close(null);
  }

  #open(game: GameModule, hello: readonly number[]): void {
    const engine = this.#engine;
    engine.giveBytes(Uint8Array.from(atob(game.schema), (char) => char.charCodeAt(0)));
    engine.giveNumbers(hello);
    if (engine.exports.open(performance.now()) === 0) {
      this.#close(new RoomError('bad-options', readText(engine.takeNumbers())));
      return;
    }
    this.#opened = true;
    const frame = (): void => {
      if (this.status === 'closed') return;
      requestAnimationFrame(frame);
      this.#drawn();
    };
    frame();
  }

  #receive(message: ArrayBuffer): void {
    this.#engine.giveBytes(new Uint8Array(message));
    this.#engine.exports.receive(performance.now());
    this.#update();
  }

  #lose(): void {
    const [code, message] = this.#opened
      ? ['connection-lost', 'The connection to the server was lost.']
      : ['unreachable', 'The server did not accept the connection.'];
    this.#close(new RoomError(code, message));
  }

  /** The mirror as of this frame, whether the view's frame callback or the room's runs first. */
  #drawn(): Mirror {
    const frame = document.timeline.currentTime;
    if (frame !== this.#frameDrawn) {
      this.#frameDrawn = frame;
      this.#update();
    }
    return this.#mirror;
  }

  #update(): void {
    if (!this.#opened || this.status === 'closed') return;
    const { exports } = this.#engine;
    const now = performance.now();
    if (document.hidden) for (const key of Object.keys(this.#controls)) delete this.#controls[key];
    exports.set_hidden(now, Number(document.hidden));
    const dueAt = exports.update(now);
    this.#apply(this.#engine.takeNumbers(), now);
    this.#send();
    // Input is sent as its tick ends, which is seldom on a frame.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#update(), Math.ceil(dueAt - now));
  }

  /** No listener runs in here, since one might call the engine and overwrite the stream. */
  #apply(next: Source, now: number): void {
    let changed = false;
    let refusal: RoomError | null = null;
    for (let item = ITEMS[next()]; item !== 'end'; item = ITEMS[next()]) {
      changed = true;
      if (item === 'effect') this.#playEffect(next);
      else if (item === 'reply') this.#settle(next(), readText(next), readText(next));
      else if (item === 'refusal') refusal = new RoomError(readText(next), readText(next));
      else if (item === 'welcome') this.#welcome(readText(next), next(), next());
      else this.#mirror[item](next);
    }
    const [status, tick] = [STATUSES[next()], next()];
    this.#body = next();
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
    if (changed || status !== this.status) this.#notify();
    if (status === 'closed') this.#close(refusal);
    else this.status = status;
  }

  #welcome(id: string, epoch: number, seat: number): void {
    this.id = id;
    this.epoch = epoch;
    this.seat = seat < 0 ? null : seat;
  }

  #playEffect(next: Source): void {
    const [message, tick, placed, x, y] = [next(), next(), next(), next(), next()];
    const payload = read(this.#shapes.effects[message], next) as object;
    const effect = { ...payload, at: placed ? { x, y } : null, tick };
    // Each in a task of its own, so that one that throws does not stop the others.
    for (const listener of this.#effectListeners[message]) queueMicrotask(() => listener(effect));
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
    const engine = this.#engine;
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    for (let length; (length = engine.exports.transmit()) > 0;)
      this.#socket.send(engine.takeBytes(length));
  }

  #close(reason: RoomError | null): void {
    if (this.status === 'closed') return;
    this.status = 'closed';
    this.reason = reason;
    this.#stop.abort();
    this.#socket.close();
    const unanswered = new RoomError('closed', 'The room closed before the command was answered.');
    for (const waiting of this.#commands.values()) waiting.reject(unanswered);
    this.#commands.clear();
    this.#notify();
  }
}

function listen<T>(listeners: Set<T>, listener: T): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
