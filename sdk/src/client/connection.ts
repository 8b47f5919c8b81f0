// The replica's sockets, one after another. The replica decides when one is dead and when to open
// the next.

import type { RoomError } from './error';
import type { Site } from './site';
import type { Engine } from './wasm';

/** Starts the message that carries a JWT, ahead of the hello. */
const AUTH = '\x0e';

export class Connection {
  /** Whether the server has ever accepted a socket. */
  reached = false;
  /** Why the last attempt got no JWT, if that is how it failed. */
  authFailure: RoomError | undefined;

  readonly #engine: Engine;
  readonly #site: Site;
  readonly #address: URL;
  readonly #onNews: () => void;
  #socket: WebSocket | undefined;
  #attempt: AbortController | undefined;

  /** `onNews` is called whenever the replica has been told something. */
  constructor(engine: Engine, site: Site, onNews: () => void) {
    this.#engine = engine;
    this.#site = site;
    this.#address = new URL('_tickroom/socket', site.folder);
    this.#address.protocol = this.#address.protocol.replace('http', 'ws');
    this.#onNews = onNews;
  }

  /** Opens a socket, in place of any that is left. */
  open(): void {
    this.close();
    this.authFailure = undefined;
    const { signal } = (this.#attempt = new AbortController());
    if (!this.#site.auth) return this.#dial(null, signal);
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
    const socket = (this.#socket = new WebSocket(this.#address));
    socket.binaryType = 'arraybuffer';

    const onOpen = (): void => {
      this.reached = true;
      if (jwt) socket.send(new TextEncoder().encode(AUTH + jwt));
      exports.connected(performance.now());
      this.#onNews();
    };
    const onMessage = (event: MessageEvent<ArrayBuffer>): void => {
      this.#engine.giveBytes(new Uint8Array(event.data));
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

  /** Closes the socket, and tells the replica that it is gone. */
  lose(): void {
    this.close();
    this.#engine.exports.disconnected(performance.now());
    this.#onNews();
  }

  /** A dead socket may report its end much later, which must not count against the next one. */
  close(): void {
    this.#attempt?.abort();
    this.#socket?.close();
    this.#socket = undefined;
  }
}
