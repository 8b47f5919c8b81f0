// Playing another page's states back a little late, at the pace at which they were made.
//
// Each state carries its writer's clock, so neither the network's jitter nor the server's ticks show.

import { blend } from './state';
import type { Shaped } from './state';

const LONGEST_DELAY_MS = 500;
/** A state that seems later than this is old news, or its writer's clock has been set. */
const STALE_MS = 1000;
/** How fast the delay may change, as a part of the time that passes. */
const SLEW = 0.1;
/** A writer that is silent for longer than this, and than three ticks, has stopped. */
const SLOWEST_FRAME_MS = 120;
const MOST_SAMPLES = 64;

/** Wrapping milliseconds, which go on through a reload. */
export function stampNow(): number {
  return (performance.timeOrigin + performance.now()) | 0;
}

/** One writer's clock, as it is heard here. */
export class Clock {
  /** Ours less theirs, over the quickest delivery. */
  #offset: number | undefined;

  /** How much longer than the quickest this state took to arrive. */
  latenessOf(stamp: number): number {
    const seeming = (stampNow() - stamp) | 0;
    const lateness = seeming - (this.#offset ?? seeming);
    const isSound = lateness > 0 && lateness < STALE_MS;
    // Creeping up follows clocks that drift, and a route that has become longer.
    this.#offset = isSound ? this.#offset! + lateness * 0.002 : seeming;
    return isSound ? lateness : 0;
  }
}

interface Sample {
  readonly state: Shaped;
  /** When it would have arrived at the quickest. */
  readonly at: number;
  readonly isTeleport: boolean;
}

export class Playback {
  readonly #periodMs: number;
  #samples: Sample[] = [];
  #wantedDelayMs: number;
  #delayMs: number;
  #readAt = 0;

  constructor(periodMs: number) {
    this.#periodMs = periodMs;
    this.#delayMs = this.#wantedDelayMs = 2 * periodMs;
  }

  get latest(): Shaped | undefined {
    return this.#samples.at(-1)?.state;
  }

  /** Forgets the past, and shows this. */
  rest(state: Shaped | undefined): void {
    this.#samples = state ? [{ state, at: -Infinity, isTeleport: false }] : [];
  }

  add(state: Shaped, now: number, latenessMs: number, isTeleport: boolean): void {
    const last = this.#samples.at(-1);
    if (!last) return this.rest(state);
    const at = Math.max(now - latenessMs, last.at + 1);
    let gap = at - last.at;
    // Nothing is sent while a state stands still, so it began to move only a moment ago.
    if (gap > Math.max(3.2 * this.#periodMs, SLOWEST_FRAME_MS)) {
      gap = this.#periodMs;
      this.#samples.push({ ...last, at: at - gap, isTeleport: false });
    }
    this.#samples.push({ state, at, isTeleport });
    this.#samples.splice(0, this.#samples.length - MOST_SAMPLES);

    // Long enough for this to have been here when the one before it was reached.
    const needed = Math.min(latenessMs + gap + 5, LONGEST_DELAY_MS);
    this.#wantedDelayMs = Math.max(needed, this.#wantedDelayMs - 0.03 * gap);
  }

  read(now: number): Shaped | undefined {
    const most = (now - this.#readAt) * SLEW;
    this.#delayMs += Math.max(-most, Math.min(this.#wantedDelayMs - this.#delayMs, most));
    this.#readAt = now;
    const [time, samples] = [now - this.#delayMs, this.#samples];
    while (samples.length > 1 && samples[1].at <= time) samples.shift();
    const [from, to] = samples;
    if (!to || to.isTeleport || time <= from.at || from.at === -Infinity) return from?.state;
    return blend(from.state, to.state.value, (time - from.at) / (to.at - from.at));
  }
}
