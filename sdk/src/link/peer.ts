// One other page: a sealed channel to it, over the best path that works.

import { Direct } from './direct';
import type { Signal } from './direct';
import { Handshake } from './handshake';
import type { Parties } from './handshake';
import type { Rendezvous } from './rendezvous';
import type { Bytes } from './secret';
import type { Route } from './types';

const [SIGNAL, DATA] = [1, 2];
/** A node speaks five times a second. This much quiet leaves time to go round before it is missed. */
const STALL_MS = 450;
const BACKED_UP_BYTES = 256 * 1024;
const KNOCK_MS = 5000;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60_000;
const ROUTE_CHECK_MS = 5000;

export interface PeerListener {
  /** Once for each new channel. */
  greet(isSameBuild: boolean): void;
  receive(message: Bytes): void;
}

export class Peer {
  /** Whether the rendezvous had it, when that was last heard from. */
  isPresent = true;

  readonly #name: string;
  readonly #offers: boolean;
  readonly #rendezvous: Rendezvous;
  readonly #handshake: Handshake;
  #direct: Direct | undefined;
  /** The direct path, once it has opened. */
  #path: Direct | undefined;
  #metAt = 0;
  #heardDirectlyAt = 0;
  #isStalled = false;
  #routeCheckedAt = 0;
  #retry = { at: Infinity, afterMs: FIRST_RETRY_MS };

  constructor(parties: Parties, rendezvous: Rendezvous, listener: PeerListener) {
    [this.#name, this.#offers, this.#rendezvous] = [
      parties.them,
      parties.me < parties.them,
      rendezvous,
    ];
    this.#handshake = new Handshake(parties, {
      transmit: (frame) => this.#transmit(frame),
      greet: (build) => {
        this.close();
        if (build === parties.hello && this.#offers) this.#retry.at = 0;
        listener.greet(build === parties.hello);
      },
      receive: (sort, message) => {
        if (sort === DATA) listener.receive(message);
        else if (sort === SIGNAL) this.#hear(JSON.parse(new TextDecoder().decode(message)));
      },
    });
  }

  get route(): Route {
    return this.#path && !this.#isStalled ? this.#path.route : 'rendezvous';
  }

  get isBackedUp(): boolean {
    const waiting = this.#handshake.channel?.unconfirmedBytes ?? 0;
    return waiting > BACKED_UP_BYTES || (this.route === 'rendezvous' && this.#rendezvous.isSpent);
  }

  /** Whether nothing leads to it any more, or it has long stopped answering. */
  get isLost(): boolean {
    return (!this.isPresent && !this.#direct) || Boolean(this.#handshake.channel?.isOverrun);
  }

  /** The rendezvous leads to it, for the first time or again. */
  meet(): void {
    this.isPresent = true;
    this.#metAt = performance.now();
    if (this.#handshake.channel) this.#handshake.channel.resend();
    else this.#handshake.knock();
  }

  receive(frame: Bytes): void {
    void this.#handshake.receive(frame);
  }

  send(message: Uint8Array): void {
    this.#handshake.channel?.send(DATA, message);
  }

  /** Call it a few times a second. */
  tend(now: number): void {
    if (!this.#handshake.channel && this.isPresent && now - this.#metAt > KNOCK_MS) this.meet();
    if (now >= this.#retry.at && this.isPresent) this.#connect()?.describe();
    if (this.#path && !this.#isStalled && now - this.#heardDirectlyAt > STALL_MS) {
      this.#isStalled = true;
      this.#handshake.channel?.resend();
    }
    if (now - this.#routeCheckedAt > ROUTE_CHECK_MS) {
      this.#routeCheckedAt = now;
      void this.#path?.checkRoute();
    }
  }

  close(): void {
    this.#direct?.close();
    this.#direct = this.#path = undefined;
    this.#retry.at = Infinity;
  }

  /** A path that has stalled may come back, so it is kept up beside the other. */
  #transmit(frame: Bytes): void {
    if (this.#path?.isOpen) this.#path.send(frame);
    if (this.route === 'rendezvous' || !this.#handshake.channel)
      this.#rendezvous.send(this.#name, frame);
  }

  #hear(signal: Signal): void {
    const isOffer = 'description' in signal && signal.description.type === 'offer';
    (isOffer ? this.#connect() : this.#direct)?.hear(signal);
  }

  #connect(): Direct | undefined {
    this.close();
    const { channel } = this.#handshake;
    const listener = {
      signal: (signal: Signal) =>
        channel?.send(SIGNAL, new TextEncoder().encode(JSON.stringify(signal))),
      receive: (frame: Bytes) => {
        [this.#heardDirectlyAt, this.#isStalled] = [performance.now(), false];
        this.receive(frame);
      },
      opened: () => {
        [this.#path, this.#heardDirectlyAt, this.#isStalled] = [
          this.#direct,
          performance.now(),
          false,
        ];
        this.#retry.afterMs = FIRST_RETRY_MS;
        channel?.resend();
      },
      failed: () => {
        this.close();
        const { afterMs } = this.#retry;
        if (this.#offers)
          this.#retry = {
            at: performance.now() + afterMs,
            afterMs: Math.min(2 * afterMs, LONGEST_RETRY_MS),
          };
        channel?.resend();
      },
    };
    try {
      return (this.#direct = new Direct(this.#rendezvous.ice, listener));
    } catch {
      // WebRTC is switched off in this browser, and the rendezvous must do.
      return undefined;
    }
  }
}
