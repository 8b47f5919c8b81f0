// The relay's Rust client as a Wasm instance, riding on the replica's sockets.
// `crates/web-relay` is the other side, and says what each export takes.

import type { Sidecar } from '../client/connection';
import { RoomError } from '../client/error';
import { buffersOf } from '../client/wasm';
import type { BufferExports, Buffers } from '../client/wasm';
import type { Leaf } from './state';

/** A relay frame's first byte. */
const TAG = 16;
/** A shorter frame than this has left nothing behind, and no more than this many can be waiting. */
const FULL_FRAME_BYTES = 15 * 1024;
const LAST_FRAMES = 256;
const KINDS = ['player', 'object', 'shared', 'checkpoint'] as const;
const ANSWERS = ['done', 'refused', 'full', 'lost'] as const;
const REQUESTS = ['claim', 'release', 'destroy', 'share', 'send', 'input'] as const;

interface Exports extends BufferExports {
  open(tickRate: number): void;
  disconnected(): void;
  receive(): number;
  writes(): number;
  set(): number;
  request(): number;
  transmit(now: number, hidden: number): number;
  next_transmit_at(): number;
}

export interface Doc {
  readonly shape: string;
  readonly stamp: number;
  readonly jumps: number;
  readonly leaves: readonly Leaf[];
}

export interface Key {
  readonly kind: (typeof KINDS)[number];
  /** A player's is their seat. */
  readonly name: string;
}

export interface Item extends Key {
  readonly owner: number | null;
  readonly term: number;
  readonly doc: Doc;
}

export type Answer = (typeof ANSWERS)[number];

/** Who is told what frames say. No listener of the game's may run in these calls. */
export interface Hearer {
  item(item: Item): void;
  gone(key: Key): void;
  host(seat: number | null): void;
  message(from: number, type: string, json: string): void;
  input(from: number, json: string, isRepeat: boolean): void;
  error(error: RoomError): void;
  /** The frame has been told in full. */
  done(): void;
}

type Part = number | string | boolean | Doc;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { ignoreBOM: true })];

/** Larger than any name and value that may be sent together. */
const scratch = new Uint8Array(64 * 1024);

export class Channel implements Sidecar {
  bytesIn = 0;
  /** When anything last came on the socket. */
  heardAt = 0;

  readonly #exports: Exports;
  readonly #buffers: Buffers;
  readonly #answers = new Map<number, (answer: Answer) => void>();
  #hearer: Hearer | undefined;
  /** Frames that came before there was a hearer. */
  #early: Uint8Array[] = [];
  #send: ((message: Uint8Array<ArrayBuffer>) => void) | undefined;
  #timer = 0;
  #isFlushDue = false;
  #isClosed = false;

  constructor(instance: WebAssembly.Instance, tickRate: number) {
    this.#exports = instance.exports as unknown as Exports;
    this.#buffers = buffersOf(this.#exports);
    this.#exports.open(tickRate);
  }

  listen(hearer: Hearer): void {
    this.#hearer = hearer;
    for (const frame of this.#early.splice(0)) this.receive(frame);
  }

  attach(send?: (message: Uint8Array<ArrayBuffer>) => void): void {
    [this.#send, this.#early] = [send, []];
    clearTimeout(this.#timer);
    this.#exports.disconnected();
  }

  receive(message: Uint8Array): boolean {
    this.heardAt = performance.now();
    // A hidden tab's timers are slowed, and what it is sent keeps its heartbeat going.
    this.flushSoon();
    if (message[0] !== TAG) return false;
    if (!this.#hearer) return this.#early.push(message) > 0;
    this.bytesIn += message.length;
    this.#buffers.giveBytes(message);
    const isSound = this.#exports.receive();
    for (const tell of this.#readNews(this.#hearer)) tell();
    if (!isSound)
      throw new RoomError('bad-message', 'A relay frame did not follow the wire format.');
    this.#hearer.done();
    return true;
  }

  /** Whether this page owns an object, or has a claim to it on its way. */
  writes(id: string): boolean {
    this.#give([1, id]);
    return !this.#isClosed && this.#exports.writes() === 1;
  }

  /** Sets this player's state, an object's or the checkpoint. False if it is not theirs. */
  set(what: 'me' | 'checkpoint' | { readonly id: string }, doc: Doc): boolean {
    if (this.#isClosed) return false;
    this.#give([...(what === 'me' ? [0] : what === 'checkpoint' ? [3] : [1, what.id]), doc]);
    const outcome = this.#exports.set();
    if (outcome < 0) {
      const limit = what === 'checkpoint' ? 'A checkpoint may take 48' : 'A state may take 16';
      throw new RoomError('too-large', `${limit} KiB at most.`);
    }
    this.flushSoon();
    return outcome === 1;
  }

  /** False if it cannot be made. Otherwise `onAnswer` is called once, as a hearer is. */
  request(
    kind: (typeof REQUESTS)[number],
    parts: Part[],
    onAnswer?: (answer: Answer) => void,
  ): boolean {
    if (this.#isClosed) return false;
    this.#give([REQUESTS.indexOf(kind), ...parts]);
    const ticket = this.#exports.request();
    if (ticket < 0) {
      throw new RoomError('too-large', 'A name may take 128 bytes at most, and a value 16 KiB.');
    }
    if (ticket === 0) {
      const message = 'Too much is waiting to be sent, so this has been dropped.';
      this.#hearer?.error(new RoomError('backed-up', message));
      return false;
    }
    if (onAnswer) this.#answers.set(ticket, onAnswer);
    this.flushSoon();
    return true;
  }

  /** For a watcher, and for good once the room has closed. */
  close(): void {
    this.#isClosed = true;
    for (const ticket of this.#answers.keys()) this.#answer(ticket, 'lost');
  }

  flushSoon(): void {
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    queueMicrotask(() => {
      this.#isFlushDue = false;
      this.flush();
    });
  }

  /** Sends all that is waiting for its turn, by letting that come. It is for a page that leaves. */
  drain(): void {
    for (let frame = 1; frame <= LAST_FRAMES; frame++) {
      if (this.flush(performance.now() + frame * 1000) < FULL_FRAME_BYTES) return;
    }
  }

  /** Returns how many bytes it has sent. */
  flush(now = performance.now()): number {
    if (!this.#send) return 0;
    const length = this.#exports.transmit(now, Number(document.hidden));
    if (length > 0) this.#send(this.#buffers.takeBytes(length));
    const wait = this.#exports.next_transmit_at() - now;
    clearTimeout(this.#timer);
    if (wait < Infinity) this.#timer = setTimeout(() => this.flush(), Math.ceil(wait));
    return length;
  }

  #answer(ticket: number, answer: Answer): void {
    const onAnswer = this.#answers.get(ticket);
    this.#answers.delete(ticket);
    if (answer === 'full') this.#hearer?.error(full());
    onAnswer?.(answer);
  }

  #give(parts: readonly Part[]): void {
    const numbers: number[] = [];
    let used = 0;
    const addText = (text: string): void => {
      // A text that does not fit is cut short, which still leaves it over its limit.
      const { written } = encoder.encodeInto(text, scratch.subarray(used));
      numbers.push(written);
      used += written;
    };
    for (const part of parts) {
      if (typeof part === 'string') {
        addText(part);
      } else if (typeof part === 'object') {
        addText(part.shape);
        numbers.push(part.stamp, part.jumps, part.leaves.length);
        for (const leaf of part.leaves) {
          numbers.push(typeof leaf === 'string' ? NaN : leaf);
          if (typeof leaf === 'string') addText(leaf);
        }
      } else {
        numbers.push(Number(part));
      }
    }
    this.#buffers.giveBytes(scratch.subarray(0, used));
    this.#buffers.giveNumbers(numbers);
  }

  /** All is read before any is told, since a hearer may call the instance and move its memory. */
  #readNews(hearer: Hearer): (() => void)[] {
    const next = this.#buffers.takeNumbers();
    let read = 0;
    const text = (length = next()): string =>
      decoder.decode(this.#buffers.takeBytes((read += length)).subarray(read - length));
    const seat = (number = next()): number | null => (number < 0 ? null : number);
    const key = (kind = KINDS[next()]): Key => ({
      kind,
      name: kind === 'player' ? `${next()}` : kind === 'checkpoint' ? '' : text(),
    });
    const leaf = (): Leaf => {
      const steps = next();
      return Number.isNaN(steps) ? text() : steps;
    };
    const doc = (): Doc => ({
      shape: text(),
      stamp: next(),
      jumps: next(),
      leaves: Array.from({ length: next() }, leaf),
    });
    const missed = 'Some messages were let go before this page could be sent them.';
    const readers = [
      () => hearer.item.bind(hearer, { ...key(), owner: seat(), term: next(), doc: doc() }),
      () => hearer.gone.bind(hearer, key()),
      () => hearer.host.bind(hearer, seat()),
      () => hearer.message.bind(hearer, next(), text(), text()),
      () => hearer.input.bind(hearer, next(), text(), next() === 1),
      () => hearer.error.bind(hearer, full()),
      () => hearer.error.bind(hearer, new RoomError('missed', missed)),
      () => this.#answer.bind(this, next(), ANSWERS[next()]),
    ];
    const news = [];
    for (let kind = next(); kind > 0; kind = next()) news.push(readers[kind - 1]());
    return news;
  }
}

function full(): RoomError {
  return new RoomError(
    'state-full',
    'A room holds 8,192 objects and shared keys, and 2 MiB of them.',
  );
}
