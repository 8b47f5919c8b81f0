// Keeps a node running in a page, between the mesh and the page's own replica.
// `crates/web-link` is the other side, and says what each export does.

import type { Socket } from '../client/connection';
import { RoomError } from '../client/error';
import { fromBase64 } from '../client/wasm';
import type { Buffers } from '../client/wasm';
import { Mesh } from './mesh';
import { NAME_BYTES } from './rendezvous';
import { randomBytes, toHex } from './secret';
import type { Bytes } from './secret';

const OUTPUTS = ['send', 'open', 'message', 'close'] as const;

/** Times are milliseconds. */
interface Exports {
  is_hosting(): number;
  qr_code(): number;
  node_start(now: number, id: number, isFounder: number): number;
  node_recall(): void;
  node_checkpoint(): number;
  node_nobody_there(now: number): void;
  node_link(now: number, id: number): void;
  node_unlink(now: number, id: number): void;
  node_set_backed_up(id: number, isBackedUp: number): void;
  node_receive(now: number, from: number): void;
  node_dial(): void;
  node_hang_up(): void;
  node_send(): void;
  node_update(now: number, isParked: number): number;
  node_host(): number;
  node_poll(now: number): number;
}

export interface LinkEngine extends Buffers {
  readonly exports: Exports;
}

export interface Founding {
  readonly secret: string;
  readonly isFresh: boolean;
  readonly build: string;
  /** The host's, in base64. */
  readonly schema: string;
  /** To resume from, if no host is found. It may be empty. */
  readonly checkpoint: Uint8Array;
}

export class Node {
  readonly name = toHex(randomBytes(NAME_BYTES));
  /** There is none where the page has no WebCrypto. */
  readonly mesh: Mesh | undefined;
  /** Resolves once there is a host, and rejects if the room is on another build. */
  readonly ready: Promise<void>;
  host: string | null = null;

  readonly #engine: LinkEngine;
  readonly #signal: AbortSignal;
  #settle!: (error?: RoomError) => void;
  #socket: EventTarget | undefined;
  #isDue = false;
  #isLeaving = false;
  #timer = 0;

  constructor(
    engine: LinkEngine,
    { secret, isFresh, build, schema, checkpoint }: Founding,
    signal: AbortSignal,
  ) {
    [this.#engine, this.#signal] = [engine, signal];
    this.ready = new Promise(
      (resolve, reject) => (this.#settle = (error) => (error ? reject(error) : resolve())),
    );
    const { exports } = engine;
    engine.giveBytes(fromBase64(schema));
    engine.giveNumbers([...randomBytes(32)]);
    if (
      !exports.node_start(performance.now(), idOf(this.name), Number(isFresh || !isSecureContext))
    ) {
      throw new RoomError(
        'wrong-version',
        "The game's files are not of one version. Reload the page.",
      );
    }
    engine.giveBytes(checkpoint);
    exports.node_recall();
    this.mesh = isSecureContext ? this.#weave(secret, build) : undefined;
    document.addEventListener('visibilitychange', () => this.#update(), { signal });
    this.#update();
  }

  checkpoint(): Uint8Array {
    return this.#engine.takeBytes(this.#engine.exports.node_checkpoint());
  }

  /** Hands the room over, if this node has it. Stop it a moment later. */
  leave(): void {
    this.#isLeaving = true;
    this.#updateSoon();
  }

  /** The replica's socket to whoever is the host. */
  dial(): Socket {
    const [engine, socket] = [this.#engine, new EventTarget()];
    const tell = (act: () => void): void => {
      if (this.#socket !== socket) return;
      act();
      this.#updateSoon();
    };
    this.#socket = socket;
    tell(() => engine.exports.node_dial());
    return Object.assign(socket, {
      binaryType: 'arraybuffer',
      readyState: WebSocket.CONNECTING,
      send: (message: Bytes) =>
        tell(() => {
          engine.giveBytes(message.slice());
          engine.exports.node_send();
        }),
      close: () => tell(() => engine.exports.node_hang_up()),
    }) as Socket;
  }

  #weave(secret: string, build: string): Mesh {
    const { exports } = this.#engine;
    const tell = (act: (now: number) => void): void => {
      act(performance.now());
      this.#updateSoon();
    };
    return new Mesh(secret, this.name, build, {
      link: (name) => tell((now) => exports.node_link(now, idOf(name))),
      unlink: (name) => tell((now) => exports.node_unlink(now, idOf(name))),
      nobodyThere: () => tell((now) => exports.node_nobody_there(now)),
      receive: (from, message) => {
        this.#engine.giveBytes(message);
        tell((now) => exports.node_receive(now, idOf(from)));
      },
      otherBuild: () => {
        const message =
          'This room is on another version of the game. Everyone should reload their page.';
        this.#settle(new RoomError('other-build', message));
      },
    });
  }

  /** Not at once, since the replica may be in the middle of reading the engine's buffers. */
  #updateSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      this.#update();
    });
  }

  #update(): void {
    if (this.#signal.aborted) return;
    const [{ exports }, now] = [this.#engine, performance.now()];
    this.mesh?.tend(now);
    this.mesh?.peers.forEach((peer, name) =>
      exports.node_set_backed_up(idOf(name), Number(peer.isBackedUp)),
    );
    const dueAt = exports.node_update(now, Number(document.hidden || this.#isLeaving));
    const host = exports.node_host();
    this.host = host < 0 ? null : nameOf(host);
    // A tab that opens in the background waits to be shown.
    if (this.host) this.#settle();
    for (let length; (length = exports.node_poll(now)) >= 0;) this.#carryOut(length);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#update(), Math.ceil(dueAt - performance.now()));
  }

  #carryOut(length: number): void {
    const next = this.#engine.takeNumbers();
    const [type, to, bytes] = [OUTPUTS[next()], nameOf(next()), this.#engine.takeBytes(length)];
    if (type === 'send') return this.mesh?.peers.get(to)?.send(bytes);
    const readyState = type === 'close' ? WebSocket.CLOSED : WebSocket.OPEN;
    const event = new MessageEvent(type, { data: bytes.slice().buffer });
    if (this.#socket) Object.assign(this.#socket, { readyState }).dispatchEvent(event);
  }
}

function idOf(name: string): number {
  return parseInt(name, 16);
}

function nameOf(id: number): string {
  return id.toString(16).padStart(2 * NAME_BYTES, '0');
}
