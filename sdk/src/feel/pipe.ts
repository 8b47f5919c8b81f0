// One direction of a bad connection: reliable and ordered, as TCP is, but not punctual. It is the
// model of `crates/sim/src/link.rs`, so what a player feels here is what the simulator measures.

/** How long TCP waits, beyond a round trip, before it sends a lost packet again. */
const RETRANSMIT_MS = 200;

export interface Conditions {
  /** Added to the round trip, half in each direction. */
  readonly delayMs: number;
  /** Each message takes up to this much longer. */
  readonly jitterMs: number;
  /** Under 100. A lost packet holds up everything behind it until it has been sent again. */
  readonly lossPercent: number;
}

export class Pipe {
  readonly #inFlight: { readonly dueMs: number; readonly arrive: () => void }[] = [];

  /** Calls `arrive` when a message that is sent now would. Returns how long loss has stalled it. */
  carry({ delayMs, jitterMs, lossPercent }: Conditions, arrive: () => void): number {
    let stallMs = 0;
    while (Math.random() * 100 < lossPercent) stallMs += delayMs + RETRANSMIT_MS;
    const dueMs = performance.now() + delayMs / 2 + Math.random() * jitterMs + stallMs;
    // Otherwise a timer is waiting for the message at the front, which this one cannot pass.
    if (this.#inFlight.push({ dueMs, arrive }) === 1) this.#deliver();
    return stallMs;
  }

  #deliver(): void {
    while (this.#inFlight.length > 0) {
      const waitMs = this.#inFlight[0].dueMs - performance.now();
      if (waitMs > 0) return void setTimeout(() => this.#deliver(), Math.ceil(waitMs));
      this.#inFlight.shift()!.arrive();
    }
  }
}
