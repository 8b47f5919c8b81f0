// The replica's sockets, one after another. The replica decides when one is dead and when to open
// the next.

import type { Engine } from './wasm';

export class Connection {
  /** Whether the server has ever accepted a socket. */
  reached = false;

  readonly #engine: Engine;
  readonly #address: URL;
  readonly #onNews: () => void;
  #current: { readonly socket: WebSocket; readonly listeners: AbortController } | undefined;

  /** `onNews` is called whenever the replica has been told something. */
  constructor(engine: Engine, folder: URL, onNews: () => void) {
    this.#engine = engine;
    this.#address = new URL('_tickroom/socket', folder);
    this.#address.protocol = this.#address.protocol.replace('http', 'ws');
    this.#onNews = onNews;
  }

  /** Opens a socket, in place of any that is left. */
  open(): void {
    this.close();
    const { exports } = this.#engine;
    const socket = new WebSocket(this.#address);
    socket.binaryType = 'arraybuffer';
    const listeners = new AbortController();
    this.#current = { socket, listeners };

    const onOpen = (): void => {
      this.reached = true;
      exports.connected(performance.now());
      this.#onNews();
    };
    const onMessage = (event: MessageEvent<ArrayBuffer>): void => {
      this.#engine.giveBytes(new Uint8Array(event.data));
      exports.receive(performance.now());
      this.#onNews();
    };
    const { signal } = listeners;
    socket.addEventListener('open', onOpen, { signal });
    socket.addEventListener('message', onMessage, { signal });
    socket.addEventListener('close', () => this.lose(), { signal });
  }

  /** Sends all that the replica has to say, if there is a socket to say it on. */
  send(): void {
    const socket = this.#current?.socket;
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
    this.#current?.listeners.abort();
    this.#current?.socket.close();
    this.#current = undefined;
  }
}
