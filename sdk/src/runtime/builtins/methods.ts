// Methods of strings, arrays and collections that do much work in one call. The compiler knows only
// a method's name, so it passes the receiver through `scan` or `route`, which leave others alone.

import { chargeEach, chargeScan, sizeOf } from './costs';
import { sorted, type Compare } from './sort';

/** The receiver of a method whose work is at most one pass over it, such as `indexOf`. */
export function scan<T>(receiver: T): T {
  const size = Array.isArray(receiver) ? receiver.length : sizeOf(receiver);
  if (size > 3) chargeScan(size);
  return receiver;
}

/** The receiver of `fill`. A plain array grows an item at a time, which is far slower than a scan. */
export function filling<T>(receiver: T): T {
  if (!Array.isArray(receiver)) return scan(receiver);
  chargeEach(2 * receiver.length);
  return receiver;
}

/** The receiver of a method that `RoutedText` or `RoutedItems` has. */
export function route(receiver: unknown): unknown {
  if (typeof receiver === 'string') return new RoutedText(receiver);
  const isList = Array.isArray(receiver) || ArrayBuffer.isView(receiver);
  return isList ? new RoutedItems(receiver as unknown[]) : receiver;
}

/** Charges for a result that cannot be much larger than what already exists. */
function copied<T extends { length: number }>(result: T): T {
  chargeScan(result.length);
  return result;
}

class RoutedText {
  constructor(private readonly text: string) {}

  slice(start?: number, end?: number): string {
    return copied(this.text.slice(start, end));
  }

  substring(start: number, end?: number): string {
    return copied(this.text.substring(start, end));
  }

  concat(...others: string[]): string {
    return copied(this.text.concat(...others));
  }

  split(separator: string, limit?: number): string[] {
    chargeEach(this.text.length);
    return this.text.split(separator, limit);
  }

  repeat(count: number): string {
    chargeScan(this.text.length * count);
    return this.text.repeat(count);
  }

  padStart(length: number, filler?: string): string {
    chargeScan(length);
    return this.text.padStart(length, filler);
  }

  padEnd(length: number, filler?: string): string {
    chargeScan(length);
    return this.text.padEnd(length, filler);
  }

  replaceAll(pattern: string, replacement: string): string {
    const matches = this.split(pattern).length - 1;
    chargeScan(matches * sizeOf(replacement));
    return this.text.replaceAll(pattern, replacement);
  }

  match(): never {
    throw new TypeError('match and search use regular expressions: use includes or indexOf');
  }

  matchAll(): never {
    return this.match();
  }

  search(): never {
    return this.match();
  }
}

class RoutedItems {
  constructor(private readonly items: unknown[]) {}

  slice(start?: number, end?: number): unknown[] {
    return copied(this.items.slice(start, end));
  }

  concat(...others: unknown[]): unknown[] {
    for (const other of others) chargeScan(sizeOf(other));
    return scan(this.items).concat(...others);
  }

  join(separator?: string): string {
    const { items } = this;
    chargeEach(items.length);
    chargeScan(items.length * sizeOf(separator));
    return copied(items.join(separator));
  }

  flat(levels = 1): unknown[] {
    chargeNested(this.items, levels);
    return this.items.flat(levels);
  }

  flatMap(map: (item: unknown, index: number, items: unknown[]) => unknown): unknown[] {
    return new RoutedItems(scan(this.items).map(map)).flat();
  }

  sort(compare?: Compare): unknown[] {
    const { items } = this;
    const result = this.toSorted(compare);
    if (Array.isArray(items)) writeBack(items, result);
    else (items as Uint8Array).set(result as number[]);
    return items;
  }

  toSorted(compare?: Compare): unknown[] {
    const { items } = this;
    chargeEach(items.length);
    if (Array.isArray(items)) return sorted(Array.from(items), compare);
    // Typed arrays have a default order of their own, and it is a total one.
    const copy = (items as Float64Array).slice();
    if (compare) copy.set(sorted(Array.from(copy), compare) as number[]);
    else scan(copy).sort();
    return copy as unknown as unknown[];
  }
}

function chargeNested(items: unknown[], levels: number): void {
  chargeEach(items.length + 1);
  if (!(levels >= 1)) return;
  for (const item of items) if (Array.isArray(item)) chargeNested(item, levels - 1);
}

/** The most items that one `splice` is given: engines limit a call's arguments. */
const SPLICE_ITEMS = 30_000;

/** Replaces the items with one `splice`, so that a live list takes them in a single write. */
function writeBack(target: unknown[], items: unknown[]): void {
  target.splice(0, target.length, ...items.slice(0, SPLICE_ITEMS));
  for (let at = SPLICE_ITEMS; at < items.length; at += SPLICE_ITEMS) {
    target.splice(at, 0, ...items.slice(at, at + SPLICE_ITEMS));
  }
}
