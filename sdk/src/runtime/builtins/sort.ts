// A stable merge sort. Engines call a comparator in different orders, which would show in unit
// counts, and in the result when the comparator is inconsistent.

import { charge, nested } from '../meter';

export type Compare = (a: unknown, b: unknown) => number;

/** Runs of this length are sorted by insertion before merging starts. */
const RUN = 6;
const UNITS_PER_MOVE = 4;
/** The call depth that a sort takes up, for the frames below its comparator. */
const LEVELS = 4;

/** Sorts as `Array.prototype.sort` does, with `undefined` last. May reuse `items`. */
export function sorted(items: unknown[], compare: Compare = byText): unknown[] {
  if (typeof compare !== 'function') throw new TypeError('sort takes a function that compares');
  const sort = (defined: unknown[]) => nested(LEVELS, () => mergeSort(defined, compare));
  if (!items.includes(undefined)) return sort(items);
  const defined = items.filter((item) => item !== undefined);
  return sort(defined).concat(items.filter((item) => item === undefined));
}

function byText(a: unknown, b: unknown): number {
  charge(8);
  return `${a}` > `${b}` ? 1 : 0;
}

function mergeSort(items: unknown[], compare: Compare): unknown[] {
  const count = items.length;
  charge(count * UNITS_PER_MOVE);
  for (let start = 0; start < count; start += RUN) {
    insertionSort(items, start, Math.min(start + RUN, count), compare);
  }
  let from = items;
  for (let width = RUN; width < count; width *= 2) {
    charge(count * UNITS_PER_MOVE);
    from = mergePairs(from, width, compare);
  }
  return from;
}

function insertionSort(items: unknown[], start: number, end: number, compare: Compare): void {
  for (let next = start + 1; next < end; next++) {
    const item = items[next];
    let at = next;
    for (; at > start && compare(items[at - 1], item) > 0; at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

/** Merges each two neighbouring sorted runs of `width` items. */
function mergePairs(from: unknown[], width: number, compare: Compare): unknown[] {
  const count = from.length;
  const merged: unknown[] = [];
  for (let start = 0; start < count; start += 2 * width) {
    const middle = Math.min(start + width, count);
    const end = Math.min(middle + width, count);
    let left = start;
    let right = middle;
    for (let at = start; at < end; at++) {
      const takeRight = right < end && (left === middle || compare(from[left], from[right]) > 0);
      merged[at] = takeRight ? from[right++] : from[left++];
    }
  }
  return merged;
}
