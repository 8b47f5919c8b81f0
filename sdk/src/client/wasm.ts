// The Rust engine as a Wasm instance, joined to the script whose handlers it runs.
// `crates/web` is the other side, and says what each export does.

import type { Program } from '../runtime/boot';
import type { Link } from '../runtime/link';
import type { Shapes } from '../runtime/shapes';
import { vectorAt } from '../runtime/values';
import type { Source } from '../runtime/values';

/** A build's `_tickroom/game.js`. */
export interface GameModule {
  /** The hash of all that browsers get from the build, in hex. */
  readonly build: string;
  readonly dev: boolean;
  /** The schema's bytes, in base64. */
  readonly schema: string;
  readonly shapes: Shapes;
  readonly program: (link: Link) => Program;
}

/** The buffers of `crates/web/src/buffers.rs`. */
export interface BufferExports {
  readonly memory: WebAssembly.Memory;
  bytes(length: number): number;
  numbers(length: number): number;
  bytes_out(): number;
  numbers_out(): number;
}

/** Times are milliseconds. */
interface Exports extends BufferExports {
  io(): number;
  call: Link['call'];
  open(now: number): number;
  connected(now: number): void;
  disconnected(now: number): void;
  should_reconnect(now: number): number;
  receive(now: number): void;
  set_input(now: number): void;
  set_hidden(now: number, hidden: number): void;
  command(command: number): number;
  pose_at(id: number, tick: number): number;
  leave(): void;
  update(now: number, forFrame: number): number;
  transmit(): number;
}

export interface Engine extends Buffers {
  readonly exports: Exports;
}

export interface Buffers {
  /** Sets the bytes, or the numbers, that the next export takes. */
  giveBytes(bytes: Uint8Array): void;
  giveNumbers(numbers: readonly number[]): void;
  /** What the last export left. Both are good only until the next. */
  takeBytes(length: number): Uint8Array<ArrayBuffer>;
  takeNumbers(): Source;
}

/** A host runs the same steps once, where a prediction runs them many times, so it does the reporting. */
const SILENT = { report: () => {}, log: () => {} };

/** For an instance that is also a host, and knows whose run each one is. */
export function hostsVoice(exports: () => { is_hosting(): number }): Pick<Link, 'report' | 'log'> {
  return {
    report: (error) => exports().is_hosting() && console.error(error),
    log: (text) => exports().is_hosting() && console.log(text),
  };
}

export async function startEngine(
  module: WebAssembly.Module,
  game: GameModule,
  voice: Pick<Link, 'report' | 'log'> = SILENT,
): Promise<Engine> {
  const run = (handler: number, subject: number, tick: number, units: number): number =>
    program.run(handler, subject >>> 0, tick >>> 0, units);
  const instance = await WebAssembly.instantiate(module, { tickroom: { run } });
  const exports = instance.exports as unknown as Exports;
  const { memory } = exports;

  let io = new Float64Array(0);
  const link: Link = {
    // Wasm would take a missing argument as NaN.
    call: (op, a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, i = 0) =>
      exports.call(op, a, b, c, d, e, f, g, h, i),
    callForVector(op, id, word, axes) {
      const answer = link.call(op, id, word, axes);
      return answer === 0 ? Object.freeze(vectorAt(link.io, 0, axes)) : answer;
    },
    get io() {
      // Growing the memory empties every view of it.
      if (io.length === 0) io = new Float64Array(memory.buffer, exports.io(), game.shapes.ioLength);
      return io;
    },
    ...voice,
  };
  const program = game.program(link);
  program.start(game.shapes);

  return { exports, ...buffersOf(exports) };
}

export function buffersOf(exports: BufferExports): Buffers {
  const { memory } = exports;
  return {
    giveBytes(bytes) {
      const at = exports.bytes(bytes.length) >>> 0;
      new Uint8Array(memory.buffer, at, bytes.length).set(bytes);
    },
    giveNumbers(numbers) {
      const at = exports.numbers(numbers.length) >>> 0;
      new Float64Array(memory.buffer, at, numbers.length).set(numbers);
    },
    takeBytes: (length) => new Uint8Array(memory.buffer, exports.bytes_out() >>> 0, length),
    takeNumbers() {
      const numbers = new Float64Array(memory.buffer, exports.numbers_out() >>> 0);
      let at = 0;
      return () => numbers[at++];
    },
  };
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

export function fromHex(hex: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(hex.match(/../g) ?? [], (byte) => parseInt(byte, 16));
}
