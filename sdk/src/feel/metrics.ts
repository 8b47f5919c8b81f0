// The four things that are graphed, and the scales and numbers with which they are shown.

import { SPAN_MS } from './history';
import type { Sample } from './history';

export interface Metric {
  readonly name: string;
  readonly help: string;
  readonly form: 'line' | 'bars';
  readonly value: (sample: Sample) => number;
  /** A second, fainter line. */
  readonly beside?: (sample: Sample) => number;
  /** The scale reaches at least this high, so that noise looks small. */
  readonly leastTop: number;
  /** The figure beside the name, and its unit. */
  readonly reading: (latest: Sample, all: readonly Sample[]) => [string, string];
}

export interface Scale {
  readonly bottom: number;
  readonly top: number;
}

export const METRICS: readonly Metric[] = [
  {
    name: 'Round trip',
    help: 'As the player’s client measures it, smoothed. Red bands are stalls from lost packets.',
    form: 'line',
    value: (sample) => sample.roundTripMs,
    leastTop: 60,
    reading: (latest) => [whole(latest.roundTripMs), 'ms'],
  },
  {
    name: 'Lead',
    help: 'How long before its tick the player’s input reaches the host. Below zero it is late.',
    form: 'line',
    value: (sample) => sample.leadMs,
    leastTop: 60,
    reading: (latest) => [whole(latest.leadMs), 'ms'],
  },
  {
    name: 'Corrections',
    help: `Times that the host has disagreed with the prediction in the last ${SPAN_MS / 1000} s.`,
    form: 'bars',
    value: (sample) => sample.corrections,
    leastTop: 2,
    reading: (_, all) => [whole(all.reduce((sum, sample) => sum + sample.corrections, 0)), ''],
  },
  {
    name: 'Bytes/s',
    help: 'Received (↓) and sent (↑, the grey line), without WebSocket or TCP headers.',
    form: 'line',
    value: (sample) => sample.inPerSecond,
    beside: (sample) => sample.outPerSecond,
    leastTop: 200,
    reading: (latest) => [`↓${short(latest.inPerSecond)}`, `↑${short(latest.outPerSecond)}`],
  },
];

export function scaleFor(metric: Metric, samples: readonly Sample[]): Scale {
  const values = [...samples.map(metric.value), ...samples.map(metric.beside ?? (() => 0))];
  const known = values.filter(Number.isFinite);
  const [least, most] = [Math.min(0, ...known), Math.max(metric.leastTop, ...known)];
  return { bottom: least < 0 ? -roundUp(-least) : 0, top: roundUp(most) };
}

/** Such as 950 or 1.2k. */
export function short(value: number): string {
  if (Math.abs(value) < 1000) return whole(value);
  return `${Number((value / 1000).toFixed(Math.abs(value) < 10_000 ? 1 : 0))}k`;
}

function whole(value: number): string {
  return Number.isNaN(value) ? '–' : String(Math.round(value));
}

/** To a number that is easy to read, so that a scale seldom changes. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}
