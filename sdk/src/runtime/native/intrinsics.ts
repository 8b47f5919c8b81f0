// What the native compiler does itself. `crates/rules/src/native/lower/intrinsics.rs` says how.
//
// This folder is never run. The compiler inlines it where a handler uses a built-in that has no
// source, or a part of the runtime that rests on proxies.

import type { Container } from '../live/live';
import type { Place } from '../live/place';
import type { ItemsShape, Shape } from '../shapes';

function intrinsic<F>(): F {
  return function (): void {} as F;
}

/** Gives this run of the handler up, for the interpreter to do from the start. */
export const interpret = intrinsic<() => never>();
/** Leaves the whole handler to the interpreter, and says why. */
export const uncompiled = intrinsic<(what: string) => never>();

/** A whole number, with -0 as 0. For any other, the run is given up. */
export const whole = intrinsic<(value: number) => number>();
/** `toFixed`, of everyday numbers. */
export const fixedPoint = intrinsic<(value: number, digits: number) => string>();
/** Says that control seldom gets here. A handler's hasty version gives its run up. */
export const seldom = intrinsic<() => void>();
/** `index >= 0 && index < length`, of whole numbers. */
export const isWithin = intrinsic<(index: number, length: number) => boolean>();
export const larger = intrinsic<(...values: number[]) => number>();
export const smaller = intrinsic<(...values: number[]) => number>();
/** Whether the calling function was passed at least this many arguments. */
export const hasArguments = intrinsic<(count: number) => boolean>();

export const append = intrinsic<(array: unknown[], item: unknown) => void>();
/** Comes right before each of an array's items is set to `item`. */
export const closeHoles = intrinsic<(array: unknown[], item: unknown) => void>();
/** The entities whose ids have been streamed, if the array is of a type that can be filled at once. */
export const foundAtOnce = intrinsic<(kind: number) => object[] | undefined>();
/** Whether the compiler knows each item of an array, as it does those of a literal. */
export const isSpeltOut = intrinsic<(array: readonly unknown[]) => boolean>();
/** Such an array, of a count that the compiler knows. */
export const times = intrinsic<<T>(count: number, make: (at: number) => T) => T[]>();
/** An item's index, if the compiler can tell. */
export const knownIndex =
  intrinsic<(array: readonly unknown[], item: unknown) => number | undefined>();
/** An iterator. It passes over the indexes for which `keeps` is false. */
export const cursor =
  intrinsic<
    <T>(
      count: () => number,
      at: (index: number) => T,
      keeps?: (index: number) => boolean,
    ) => Iterable<T>
  >();

/** What is noted under a key for an object, or -1. Keys are alike as in a Map. */
export const noted = intrinsic<(owner: object, key: unknown) => number>();
export const note = intrinsic<(owner: object, key: unknown, value: number) => void>();

export const codePoints = intrinsic<(text: string) => number[]>();
export const fromCodePoints = intrinsic<(points: readonly number[]) => string>();
/** For these two, an index that is out of range gives the run up. */
export const unitAt = intrinsic<(text: string, index: number) => number>();
export const part = intrinsic<(text: string, from: number, to: number) => string>();
export const print = intrinsic<(line: string) => void>();

/** Whether a value stands for a struct, a list or a map in a field. */
export const isLive = intrinsic<(value: unknown) => boolean>();
export const shapeOf = intrinsic<(live: object) => ItemsShape>();
export const placeIn = intrinsic<(live: object) => Place>();
export const itemPlace = intrinsic<(live: object, index: number) => Place>();
/** A later use of any live value that has this shape now gives the run up. */
export const outdate = intrinsic<(shape: Container | Shape) => void>();
/** Marks the copy of a removed item. Reading it once it is frozen gives the run up. */
export const loosen = intrinsic<(copy: object) => void>();
/** Notes that a live value has been stored somewhere else, and says whether any has. */
export const noteCopy = intrinsic<() => void>();
export const anyCopied = intrinsic<() => boolean>();
