// The socket to the rendezvous, kept open for as long as the page is in the room.
// `crates/server/src/rendezvous` is the other side.

import { fromHex } from '../client/wasm';
import { backoffMs, pause } from '../players/http';
import { concat, toHex } from './secret';
import type { Bytes } from './secret';

export const NAME_BYTES = 6;
const PATH = '/_tickroom/rendezvous';
const LOOKUP_MS = 1000;
/** The server says something every 5 s. */
const SILENCE_MS = 20_000;
/** Parcels share a message, which keeps a busy host below the server's rate of those. */
const GATHER_MS = 4;
const GATHER_BYTES = 32_000;
/** Of the server's rate of bytes. The rest is for what cannot wait. */
const SHARE = 0.75;

/** An export's `_tickroom/link.js`. */
export interface Whereabouts {
  readonly wellKnown: string;
  readonly fallback: string | null;
}

interface News {
  readonly present?: string[];
  readonly joined?: string;
  readonly left?: string;
  readonly ice?: RTCIceServer[];
  readonly bytesPerSecond?: number;
}

export interface RendezvousListener {
  /** Everyone else on the topic, or nothing if the rendezvous cannot be reached. */
  present(names: string[] | undefined): void;
  joined(name: string): void;
  left(name: string): void;
  receive(from: string, frame: Bytes): void;
}

export class Rendezvous {
  ice: RTCIceServer[] = [];
  /** Undefined until the first attempt has ended. */
  isUp: boolean | undefined;

  readonly #listener: RendezvousListener;
  #socket: WebSocket | undefined;
  #parcels: Bytes[] = [];
  #gathered = 0;
  #bytesPerMs = Infinity;
  /** When all that has been sent will have been paid for. */
  #paidAt = 0;
  #wasRefused = false;

  constructor(listener: RendezvousListener) {
    this.#listener = listener;
  }

  /** Whether a second's worth of bytes has been sent ahead of the rate. */
  get isSpent(): boolean {
    return this.#paidAt > performance.now() + 1000;
  }

  /** `greeting` is the topic and this page's name. */
  async attend(
    folder: URL,
    whereabouts: Whereabouts,
    greeting: Bytes,
    signal: AbortSignal,
  ): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      // Each time, since a rendezvous that has gone may have moved.
      const address = await lookUp(folder, whereabouts);
      if (address && !signal.aborted)
        await this.#converse(address, greeting, signal).catch(console.warn);
      if (this.isUp) failures = 0;
      this.isUp = false;
      this.#listener.present(undefined);
      await pause(backoffMs(failures));
    }
  }

  send(to: string, frame: Bytes): void {
    if (!this.isUp) return;
    const parcel = concat(fromHex(to), [frame.length >>> 8, frame.length], frame);
    this.#paidAt = Math.max(this.#paidAt, performance.now()) + parcel.length / this.#bytesPerMs;
    this.#parcels.push(parcel);
    this.#gathered += parcel.length;
    // A hidden tab's timers are slow.
    if (this.#gathered > GATHER_BYTES || document.hidden) this.#flush();
    else if (this.#parcels.length === 1) setTimeout(() => this.#flush(), GATHER_MS);
  }

  #flush(): void {
    const message = concat(...this.#parcels.splice(0));
    this.#gathered = 0;
    if (message.length > 0 && this.#socket?.readyState === WebSocket.OPEN)
      this.#socket.send(message);
  }

  /** Resolves when the socket has gone. */
  async #converse(address: string, greeting: Bytes, signal: AbortSignal): Promise<void> {
    const url = `${address.replace(/^http/, 'ws').replace(/\/+$/, '')}${PATH}`;
    const [socket, life] = [(this.#socket = new WebSocket(url)), new AbortController()];
    const [end, options] = [(): void => life.abort(), { signal: life.signal }];
    let timer = setTimeout(end, SILENCE_MS);
    const hear = ({ data }: MessageEvent<string | ArrayBuffer>): void => {
      clearTimeout(timer);
      timer = setTimeout(end, SILENCE_MS);
      if (typeof data === 'string') this.#read(JSON.parse(data));
      else this.#take(new Uint8Array(data));
    };
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => socket.send(greeting), options);
    socket.addEventListener('message', hear, options);
    socket.addEventListener('close', end, options);
    signal.addEventListener('abort', end, options);
    await new Promise((resolve) => life.signal.addEventListener('abort', resolve));
    clearTimeout(timer);
    socket.close();
  }

  #read({ present, joined, left, ice, bytesPerSecond }: News): void {
    this.ice = ice ?? this.ice;
    if (present) {
      [this.isUp, this.#bytesPerMs] = [true, (SHARE * bytesPerSecond!) / 1000];
      this.#listener.present(present);
    } else if (joined) this.#listener.joined(joined);
    else if (left) this.#listener.left(left);
    else this.#socket?.send(new Uint8Array());
  }

  #take(message: Bytes): void {
    if (this.isUp)
      return this.#listener.receive(
        toHex(message.subarray(0, NAME_BYTES)),
        message.subarray(NAME_BYTES),
      );
    // Before the welcome it is a refusal, which only the game's author can mend.
    const why = `Is ${location.origin} among its --allow-origin? If so, it is full.`;
    if (!this.#wasRefused) console.warn(`The rendezvous refused this page. ${why}`);
    this.#wasRefused = true;
  }
}

async function lookUp(folder: URL, { wellKnown, fallback }: Whereabouts): Promise<string | null> {
  try {
    const options = { cache: 'no-cache', signal: AbortSignal.timeout(LOOKUP_MS) } as const;
    const { url } = await (await fetch(new URL(wellKnown, folder), options)).json();
    return /^(http|ws)s?:\/\//.test(url) ? url : fallback;
  } catch {
    return fallback;
  }
}
