// The methods of arrays. Each reads and writes items in the order that the standard gives, since
// that is what a live list charges for. Here, reading past the end gives the run up.

import {
  append,
  closeHoles,
  cursor,
  hasArguments,
  interpret,
  knownIndex,
  whole,
} from './intrinsics';

type Items = unknown[];
type Visit = (item: unknown, index: number, items: Items) => unknown;
type Fold = (total: unknown, item: unknown, index: number, items: Items) => unknown;

/** Any other value throws even if it would never be called. Callbacks are given no `this` here. */
export function requireCallback(callback: unknown, receiver?: unknown): void {
  if (typeof callback !== 'function' || receiver !== undefined) interpret();
}

/** An index from 0 to `length`. One below zero counts from the end. */
export function within(given: number | undefined, length: number, otherwise: number): number {
  if (given === undefined) return otherwise;
  if (given >= length) return length;
  const index = whole(Math.trunc(given));
  return index < 0 ? Math.max(length + index, 0) : index;
}

/** The start and the count of the items that a `splice` removes. */
export function removal(
  length: number,
  from: number,
  most: number,
): { start: number; count: number } {
  const start = within(from, length, 0);
  return { start, count: most > 0 ? within(most, length - start, 0) : 0 };
}

function slice(items: Items, from: number, to: number): Items {
  const part: Items = [];
  for (let at = from; at < to; at++) append(part, items[at]);
  return part;
}

function replace(items: Items, start: number, count: number, added: Items): void {
  const { length } = items;
  const growth = added.length - count;
  if (growth > 0) {
    for (const item of added) if (items.length < length + growth) append(items, item);
    for (let at = length - 1; at >= start + count; at--) items[at + growth] = items[at];
  } else {
    if (growth < 0) for (let at = start + count; at < length; at++) items[at + growth] = items[at];
    items.length = length + growth;
  }
  let at = start;
  for (const item of added) items[at++] = item;
}

function flatten(items: Items, levels: number, flat: Items): void {
  for (const item of items) {
    if (levels >= 1 && Array.isArray(item)) flatten(item, levels - 1, flat);
    else append(flat, item);
  }
}

/** Those that a typed array has too. */
export const sequenceMethods: ThisType<Items> = {
  at(given: number): unknown {
    const index = whole(Math.trunc(given));
    const at = index < 0 ? this.length + index : index;
    return at >= 0 && at < this.length ? this[at] : undefined;
  },
  indexOf(wanted: unknown, from?: number): number {
    const known = from === undefined ? knownIndex(this, wanted) : undefined;
    if (known !== undefined) return known;
    const { length } = this;
    for (let at = within(from, length, 0); at < length; at++) if (this[at] === wanted) return at;
    return -1;
  },
  lastIndexOf(wanted: unknown, from?: number): number {
    const { length } = this;
    if (hasArguments(2) && (from ?? 0) <= -length - 1) return -1;
    const last = hasArguments(2) ? Math.min(within(from, length, 0), length - 1) : length - 1;
    for (let at = last; at >= 0; at--) if (this[at] === wanted) return at;
    return -1;
  },
  includes(wanted: unknown, from?: number): boolean {
    const known = from === undefined ? knownIndex(this, wanted) : undefined;
    if (known !== undefined) return known >= 0;
    const { length } = this;
    const wantsNaN = typeof wanted === 'number' && Number.isNaN(wanted);
    for (let at = within(from, length, 0); at < length; at++) {
      const item = this[at];
      if (wantsNaN ? Number.isNaN(item) : item === wanted) return true;
    }
    return false;
  },
  forEach(visit: Visit, receiver?: unknown): void {
    requireCallback(visit, receiver);
    const { length } = this;
    for (let at = 0; at < length; at++) visit(this[at], at, this);
  },
  some(test: Visit, receiver?: unknown): boolean {
    requireCallback(test, receiver);
    const { length } = this;
    for (let at = 0; at < length; at++) if (test(this[at], at, this)) return true;
    return false;
  },
  every(test: Visit, receiver?: unknown): boolean {
    requireCallback(test, receiver);
    const { length } = this;
    for (let at = 0; at < length; at++) if (!test(this[at], at, this)) return false;
    return true;
  },
  find(test: Visit, receiver?: unknown): unknown {
    requireCallback(test, receiver);
    const { length } = this;
    for (let at = 0; at < length; at++) {
      const item = this[at];
      if (test(item, at, this)) return item;
    }
    return undefined;
  },
  findLast(test: Visit, receiver?: unknown): unknown {
    requireCallback(test, receiver);
    for (let at = this.length - 1; at >= 0; at--) {
      const item = this[at];
      if (test(item, at, this)) return item;
    }
    return undefined;
  },
  findIndex(test: Visit, receiver?: unknown): number {
    requireCallback(test, receiver);
    const { length } = this;
    for (let at = 0; at < length; at++) if (test(this[at], at, this)) return at;
    return -1;
  },
  findLastIndex(test: Visit, receiver?: unknown): number {
    requireCallback(test, receiver);
    for (let at = this.length - 1; at >= 0; at--) if (test(this[at], at, this)) return at;
    return -1;
  },
  reduce(fold: Fold, first?: unknown): unknown {
    requireCallback(fold);
    const { length } = this;
    let total = hasArguments(2) ? first : this[0];
    for (let at = hasArguments(2) ? 0 : 1; at < length; at++)
      total = fold(total, this[at], at, this);
    return total;
  },
  reduceRight(fold: Fold, first?: unknown): unknown {
    requireCallback(fold);
    const { length } = this;
    let total = hasArguments(2) ? first : this[length - 1];
    for (let at = length - (hasArguments(2) ? 1 : 2); at >= 0; at--) {
      total = fold(total, this[at], at, this);
    }
    return total;
  },
  fill(item: unknown, from?: number, to?: number): Items {
    const { length } = this;
    const end = within(to, length, length);
    if (from === undefined && to === undefined) closeHoles(this, item);
    for (let at = within(from, length, 0); at < end; at++) this[at] = item;
    return this;
  },
  reverse(): Items {
    for (let low = 0, high = this.length - 1; low < high; low++, high--) {
      const [first, last] = [this[low], this[high]];
      this[low] = last;
      this[high] = first;
    }
    return this;
  },
  join(separator: string = ','): string {
    const { length } = this;
    let text = '';
    for (let at = 0; at < length; at++) text += `${at > 0 ? separator : ''}${this[at] ?? ''}`;
    return text;
  },
  keys(): Iterable<number> {
    return cursor(
      () => this.length,
      (at) => at,
    );
  },
  values(): Iterable<unknown> {
    return cursor(
      () => this.length,
      (at) => this[at],
    );
  },
  entries(): Iterable<unknown> {
    return cursor(
      () => this.length,
      (at) => [at, this[at]],
    );
  },
};

export const arrayMethods: ThisType<Items> = {
  ...sequenceMethods,
  map(change: Visit, receiver?: unknown): Items {
    requireCallback(change, receiver);
    const { length } = this;
    const changed: Items = [];
    for (let at = 0; at < length; at++) append(changed, change(this[at], at, this));
    return changed;
  },
  filter(test: Visit, receiver?: unknown): Items {
    requireCallback(test, receiver);
    const { length } = this;
    const kept: Items = [];
    for (let at = 0; at < length; at++) {
      const item = this[at];
      if (test(item, at, this)) append(kept, item);
    }
    return kept;
  },
  slice(from?: number, to?: number): Items {
    const { length } = this;
    return slice(this, within(from, length, 0), within(to, length, length));
  },
  concat(...others: Items): Items {
    const joined = slice(this, 0, this.length);
    flatten(others, 1, joined);
    return joined;
  },
  flat(levels: number = 1): Items {
    const flat: Items = [];
    flatten(this, levels, flat);
    return flat;
  },
  flatMap(change: Visit, receiver?: unknown): Items {
    return this.map(change, receiver).flat();
  },
  toReversed(): Items {
    const reversed: Items = [];
    for (let at = this.length - 1; at >= 0; at--) append(reversed, this[at]);
    return reversed;
  },
  toSpliced(from: number, most: number = 0, ...added: Items): Items {
    const toEnd = hasArguments(1) && !hasArguments(2);
    const { start, count } = removal(this.length, from, toEnd ? Infinity : most);
    return [...slice(this, 0, start), ...added, ...slice(this, start + count, this.length)];
  },
  with(given: number, item: unknown): Items {
    const index = whole(Math.trunc(given));
    const at = index < 0 ? this.length + index : index;
    if (at < 0 || at >= this.length) interpret();
    return [...slice(this, 0, at), item, ...slice(this, at + 1, this.length)];
  },
  push(...added: Items): number {
    // A frozen array refuses even this.
    if (added.length === 0) this.length += 0;
    for (const item of added) append(this, item);
    return this.length;
  },
  unshift(...added: Items): number {
    replace(this, 0, 0, added);
    return this.length;
  },
  pop(): unknown {
    const { length } = this;
    const last = length > 0 ? this[length - 1] : undefined;
    this.length = Math.max(length - 1, 0);
    return last;
  },
  shift(): unknown {
    const { length } = this;
    const first = length > 0 ? this[0] : undefined;
    replace(this, 0, Math.min(length, 1), []);
    return first;
  },
  splice(from: number, most: number = 0, ...added: Items): Items {
    const toEnd = hasArguments(1) && !hasArguments(2);
    const { start, count } = removal(this.length, from, toEnd ? Infinity : most);
    const removed = slice(this, start, start + count);
    replace(this, start, count, added);
    return removed;
  },
};

/** Fills a typed array that has just been made. */
export function copyItems(items: Items, into: Items): Items {
  for (let at = 0; at < items.length; at++) into[at] = items[at];
  return into;
}

export function arrayFrom(
  items: ArrayLike<unknown>,
  change?: (item: unknown, at: number) => unknown,
  receiver?: unknown,
): Items {
  if (change !== undefined) requireCallback(change, receiver);
  const made: Items = [];
  const add = (item: unknown): void => append(made, change ? change(item, made.length) : item);
  if (Array.isArray(items) || typeof items === 'string' || items.length === undefined) {
    for (const item of items as Items) add(item);
  } else {
    const length = Math.trunc(items.length);
    for (let at = 0; at < length; at++) add(items[at]);
  }
  return made;
}
