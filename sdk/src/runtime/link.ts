// A script's only way out: the engine calls, and the two streams that carry longer values.
// `crates/engine/src/calls` is the other side.

import { COST, charge, exhausted, waive, waiving } from './meter';
import type { Shapes } from './shapes';
import { readText } from './values';

export interface Link {
  /** Missing arguments count as 0. */
  readonly call: (op: number, ...args: number[]) => number;
  /** Read it anew after every call: in a browser, growing the Wasm memory replaces it. */
  readonly io: Float64Array;
  /** As `call`, but an answer of 0 becomes the start of `io` as a frozen vector. */
  readonly callForVector: (op: number, id: number, word: number, axes: number) => object | number;
  report(error: unknown): void;
  log(text: string): void;
}

declare const $link: Link;

export const link: Link = $link;
export const callForVector: Link['callForVector'] = $link.callForVector;
export const call: Link['call'] = $link.call;

/** The number of each call, by its name in the engine's table. */
export let op: Shapes['calls'] = {};
let pageLength = 0;
export let cursor = 0;

export function connect(shapes: Shapes): void {
  op = shapes.calls;
  pageLength = shapes.ioLength;
}

/** Passes on a call's answer, or throws its error. */
export function checked(answer: number): number {
  if (answer > -Infinity) return answer;
  if (answer === -Infinity) exhausted();
  throw new Error(readText(stream()));
}

/** Starts on the stream that the last call, or the start of the handler, has left. */
export function stream(): () => number {
  cursor = 0;
  return next;
}

function next(): number {
  if (cursor === pageLength) {
    call(op.Pull);
    cursor = 0;
  }
  return link.io[cursor++];
}

/** Streams values for the next call to take. */
export function push(values: readonly number[]): void {
  charge(COST.stream + values.length * COST.streamed);
  for (let start = 0; start < values.length; start += pageLength) {
    const { io } = link;
    const count = Math.min(pageLength, values.length - start);
    for (let at = 0; at < count; at++) io[at] = values[start + at];
    call(op.Push, count);
  }
}

/**
 * Does bookkeeping for nothing. Compiled code keeps no live objects, so what a handler is charged
 * must not depend on which of them exist. Each value is copied out at most once for each time that
 * it was stored, which was paid for.
 */
export function waived<T>(work: () => T): T {
  if (waiving) return work();
  waive(true);
  call(op.Waive, 1);
  try {
    return work();
  } finally {
    waive(false);
    call(op.Waive, 0);
  }
}

export function random(): number {
  if (pageLength === 0) {
    throw new Error('Math.random works only inside a handler; for a fixed table, use rng(seed)');
  }
  return checked(call(op.Random));
}

export function log(...values: unknown[]): void {
  charge(COST.logged);
  const plain = (_: string, value: unknown): unknown => {
    charge(COST.access);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };
  const show = (value: unknown): string =>
    typeof value === 'object' && !(value instanceof Error)
      ? JSON.stringify(value, plain)
      : String(value);
  link.log(values.map(show).join(' '));
}
