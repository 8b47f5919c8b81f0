// The replica's sockets, one after another. The replica decides when one is dead and when to open
// the next.

import type { Link } from '../link/types';
import type { RoomError } from './error';
import type { Site } from './site';
import type { Engine } from './wasm';

/** Starts the message that carries a JWT, ahead of the hello. */
const AUTH = '\x0e';
/** Starts a message of chat. */
const TALK = 18;

interface Listener {
  /** The replica has been told something. */
  onNews(): void;
  hear(talk: Uint8Array): void;
}

/** Something that has messages of its own on the replica's sockets. */
export interface Sidecar {
  /** False if the message is the replica's. It throws if the socket is of no more use. */
  receive(message: Uint8Array): boolean;
  /** Called with a way to send on each new socket, and with nothing when that has gone. */
  attach(send?: (message: Uint8Array<ArrayBuffer>) => void): void;
}

export type Socket = Pick<
  WebSocket,
  'binaryType' | 'readyState' | 'send' | 'close' | 'addEventListener'
>;

/** What a link room has in place of a server. */
export interface Exchange {
  readonly link: Link;
  dial(): Socket;
  stop(): void;
}

export class Connection {
  /** Whether the server has ever accepted a socket. */
  reached = false;
  /** Why the last attempt got no JWT, if that is how it failed. */
  authFailure: RoomError | undefined;

  readonly #engine: Engine;
  readonly #site: Site;
  readonly #onNews: () => void;
  readonly #hear: Listener['hear'];
  readonly #sidecar: Sidecar | undefined;
  readonly #exchange: Exchange | undefined;
  #socket: Socket | undefined;
  #attempt: AbortController | undefined;

  constructor(
    engine: Engine,
    site: Site,
    { onNews, hear }: Listener,
    sidecar?: Sidecar,
    exchange?: Exchange,
  ) {
    this.#exchange = exchange;
    this.#sidecar = sidecar;
    this.#engine = engine;
    this.#site = site;
    this.#onNews = onNews;
    this.#hear = hear;
  }

  /** Opens a socket, in place of any that is left. */
  open(): void {
    this.close();
    this.authFailure = undefined;
    const { signal } = (this.#attempt = new AbortController());
    if (!this.#site.auth || this.#exchange) return this.#dial(null, signal);
    this.#site
      .jwt()
      .then((jwt) => signal.aborted || this.#dial(jwt, signal))
      .catch((error: RoomError) => {
        if (signal.aborted) return;
        if (error.code === 'auth-failed') this.authFailure = error;
        this.lose();
      });
  }

  #dial(jwt: string | null, signal: AbortSignal): void {
    const { exports } = this.#engine;
    const socket: Socket = this.#exchange?.dial() ?? new WebSocket(this.#site.addressOf('socket'));
    this.#socket = socket;
    socket.binaryType = 'arraybuffer';

    const onOpen = (): void => {
      this.reached = true;
      if (jwt) socket.send(new TextEncoder().encode(AUTH + jwt));
      exports.connected(performance.now());
      this.#sidecar?.attach((message) => socket.send(message));
      this.#onNews();
    };
    const onMessage = (event: MessageEvent<ArrayBuffer>): void => {
      const message = new Uint8Array(event.data);
      if (message[0] === TALK) return this.#hear(message);
      try {
        if (this.#sidecar?.receive(message)) return;
      } catch (error) {
        reportError(error);
        return this.lose();
      }
      this.#engine.giveBytes(message);
      exports.receive(performance.now());
      this.#onNews();
    };
    socket.addEventListener('open', onOpen, { signal });
    socket.addEventListener('message', onMessage, { signal });
    socket.addEventListener('close', () => this.lose(), { signal });
  }

  /** Sends all that the replica has to say, if there is a socket to say it on. */
  send(): void {
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return;
    for (let length; (length = this.#engine.exports.transmit()) > 0;)
      socket.send(this.#engine.takeBytes(length));
  }

  /** Sends a message that is not the replica's, if there is a socket to send it on. */
  post(message: Uint8Array<ArrayBuffer>): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** Closes the socket, and tells the replica that it is gone. */
  lose(): void {
    this.close();
    this.#engine.exports.disconnected(performance.now());
    this.#onNews();
  }

  /** A dead socket may report its end much later, which must not count against the next one. */
  close(): void {
    this.#sidecar?.attach();
    this.#attempt?.abort();
    this.#socket?.close();
    this.#socket = undefined;
  }
}
