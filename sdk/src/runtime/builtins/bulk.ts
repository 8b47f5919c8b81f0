// Charges for syntax and global functions whose work grows with their operands.

import { COST, charge, nested } from '../meter';
import { chargeEach, chargeScan, sizeOf } from './costs';

/** Below every engine's own limit, so that all of them refuse the same calls. */
const MAX_ARGUMENTS = 60_000;

/** The operand of `...` in an array, or of a pattern with a rest element. */
export function spread<T>(items: T): T {
  chargeEach(sizeOf(items));
  return items;
}

/** The operand of `...` in a call. */
export function spreadArguments<T>(items: T): T {
  const count = sizeOf(items);
  if (count > MAX_ARGUMENTS) {
    throw new RangeError(`a call takes at most ${MAX_ARGUMENTS} arguments: use a loop`);
  }
  chargeEach(count);
  return items;
}

/** The operand of `...` in an object, or of `for...in`. */
export function spreadKeys<T>(source: T): T {
  if (source != null) charge(Object.keys(source).length * COST.key);
  return source;
}

/** The first argument of an array's or a collection's constructor: a length, or the items. */
export function allocate<T>(contents: T): T {
  if (typeof contents === 'number') chargeScan(contents);
  else chargeEach(lengthOf(contents));
  return contents;
}

/** Like `sizeOf`, and also counts `{ length: n }`. */
function lengthOf(items: unknown): number {
  return sizeOf(items) || Number((items as ArrayLike<unknown> | undefined)?.length);
}

export function arrayFrom(items: ArrayLike<unknown>, map?: () => unknown): unknown[] {
  chargeEach(lengthOf(items));
  return map === undefined ? Array.from(items) : Array.from(items, map);
}

export const objectKeys = (source: object): string[] => Object.keys(spreadKeys(source));
export const objectValues = (source: object): unknown[] => Object.values(spreadKeys(source));
export const objectEntries = (source: object): unknown[] => Object.entries(spreadKeys(source));
export const objectFromEntries = (entries: [string, unknown][]): object =>
  Object.fromEntries(spread(entries));
export const objectAssign = (target: object, ...sources: unknown[]): object =>
  Object.assign(target, ...sources.map(spreadKeys));

export function jsonParse(text: string, reviver?: () => unknown): unknown {
  const source = String(text);
  chargeEach(source.length / 2);
  return JSON.parse(source, reviver);
}

type Replacer = (this: unknown, key: string, value: unknown) => unknown;

/** Charges value by value: an object that is reached twice is written twice. */
export function jsonStringify(
  root: unknown,
  replacer?: Replacer | string[] | null,
  indent?: string | number,
): string {
  const metered: Replacer = function (key, original) {
    const value = typeof replacer === 'function' ? replacer.call(this, key, original) : original;
    charge(8);
    if (typeof value === 'string') chargeScan(value.length);
    return value;
  };
  const text = nested(4, () => JSON.stringify(root, metered, indent));
  return Array.isArray(replacer) ? JSON.stringify(root, replacer, indent) : text;
}
