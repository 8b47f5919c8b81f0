// One player's network: the sockets that their pages open to the room, which go through the relay.

import type { Conditions } from './pipe';
import type { Dial, Order, Report } from './relay';

/** It belongs to the outer page, so that a pane's last words arrive after the pane has gone. */
const relay = new Worker(new URL('relay.js', import.meta.url), { type: 'module' });

export class Link {
  /** Of all the player's sockets so far, without WebSocket or TCP headers. */
  bytesIn = 0;
  bytesOut = 0;
  /** Until when a lost packet holds up one direction or the other. */
  stalledUntilMs = 0;

  readonly sockets = new Set<RelayedSocket>();
  #conditions: Conditions;

  constructor(conditions: Conditions) {
    this.#conditions = conditions;
  }

  get conditions(): Conditions {
    return this.#conditions;
  }

  set conditions(conditions: Conditions) {
    this.#conditions = conditions;
    for (const socket of this.sockets) socket.order({ is: 'conditions', conditions });
  }

  /** Takes over the page's sockets to a room. Any other socket is the game's own business. */
  attach(view: typeof window): void {
    view.WebSocket = new Proxy(view.WebSocket, {
      construct: (real, args, derived) =>
        String(args[0]).endsWith('/_tickroom/socket')
          ? new RelayedSocket(String(args[0]), this)
          : Reflect.construct(real, args, derived),
    });
    view.addEventListener('pagehide', () => {
      for (const socket of this.sockets) socket.close();
    });
  }
}

/** As much of a `WebSocket` as `client/connection.ts` uses. */
class RelayedSocket extends EventTarget {
  readyState: number = WebSocket.CONNECTING;

  readonly #link: Link;
  readonly #port: MessagePort;

  constructor(address: string, link: Link) {
    super();
    const { port1, port2 } = new MessageChannel();
    this.#link = link;
    this.#port = port1;
    link.sockets.add(this);
    relay.postMessage({ address, conditions: link.conditions } satisfies Dial, [port2]);
    port1.addEventListener('message', (event) => this.#hear(event.data));
    port1.start();
  }

  send(bytes: Uint8Array): void {
    this.#link.bytesOut += bytes.length;
    // Posting a view would copy all that it is a view of: the replica's whole memory.
    this.order({ is: 'send', data: bytes.slice() });
  }

  close(): void {
    if (!this.#link.sockets.delete(this)) return;
    this.readyState = WebSocket.CLOSED;
    this.order({ is: 'close' });
  }

  order(order: Order): void {
    this.#port.postMessage(order);
  }

  #hear(report: Report): void {
    const link = this.#link;
    if (report.is === 'close') {
      this.close();
      this.#port.close();
      this.dispatchEvent(new Event('close'));
    } else if (this.readyState === WebSocket.CLOSED) {
      return;
    } else if (report.is === 'message') {
      link.bytesIn += report.data.byteLength;
      this.dispatchEvent(new MessageEvent('message', { data: report.data }));
    } else if (report.is === 'stall') {
      link.stalledUntilMs = Math.max(link.stalledUntilMs, performance.now() + report.ms);
    } else {
      this.readyState = WebSocket.OPEN;
      this.dispatchEvent(new Event('open'));
    }
  }
}
