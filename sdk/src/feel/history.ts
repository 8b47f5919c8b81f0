// The last seconds of one player's figures.

import type { Room } from '../client/types';
import type { Link } from './link';

export const SPAN_MS = 15_000;

/** Traffic comes in bursts, a tick at a time, so a rate is an average over this long. */
const RATE_MS = 1000;

export interface Sample {
  readonly atMs: number;
  /** These two are NaN while the player is not playing, which leaves a gap in their graphs. */
  readonly roundTripMs: number;
  readonly leadMs: number;
  /** Since the sample before. */
  readonly corrections: number;
  readonly stalled: boolean;
  readonly bytesIn: number;
  readonly bytesOut: number;
  readonly inPerSecond: number;
  readonly outPerSecond: number;
}

export class History {
  samples: readonly Sample[] = [];

  /** Each page has a room of its own, which counts from zero. */
  readonly #correctionsSeen = new WeakMap<Room, number>();

  record(atMs: number, room: Room | undefined, link: Link): void {
    const { bytesIn, bytesOut, stalledUntilMs } = link;
    const stats = room?.status === 'playing' ? room.stats : undefined;
    const earlier = this.samples.findLast((sample) => atMs - sample.atMs >= RATE_MS);
    const seconds = (earlier ? atMs - earlier.atMs : RATE_MS) / 1000;
    const sample = {
      atMs,
      roundTripMs: stats?.roundTripMs ?? NaN,
      leadMs: stats?.leadMs ?? NaN,
      corrections: room ? this.#newCorrections(room) : 0,
      stalled: stalledUntilMs > (this.samples.at(-1)?.atMs ?? atMs),
      bytesIn,
      bytesOut,
      inPerSecond: (bytesIn - (earlier?.bytesIn ?? 0)) / seconds,
      outPerSecond: (bytesOut - (earlier?.bytesOut ?? 0)) / seconds,
    };
    this.samples = [...this.samples.filter((old) => atMs - old.atMs < SPAN_MS), sample];
  }

  #newCorrections(room: Room): number {
    const seen = this.#correctionsSeen.get(room) ?? 0;
    this.#correctionsSeen.set(room, room.stats.corrections);
    return room.stats.corrections - seen;
  }
}
