// Lists, maps and structs in fields, at the same charges as the live objects in `../live`.
//
// Here a live value is only a place. It does not follow its item as that moves, nor keep its
// contents when it is replaced. Instead it is outdated, and using it then gives the run up.

import { call, checked, op, stream } from '../link';
import { findKey, handleAt, loadItem, spliceItems, store, write } from '../live/fields';
import { isContainer } from '../live/live';
import type { Container } from '../live/live';
import { copy, enter } from '../live/place';
import type { Place } from '../live/place';
import { KEY } from '../shapes';
import type { Shape } from '../shapes';
import { encode, encodeItems } from '../values';
import { arrayMethods, removal, requireCallback } from './arrays';
import { eachContainer, read } from './decoding';
import {
  anyCopied,
  append,
  cursor,
  hasArguments,
  interpret,
  isLive,
  isWithin,
  itemPlace,
  loosen,
  noteCopy,
  outdate,
  placeIn,
  seldom,
  shapeOf,
  whole,
} from './intrinsics';

type Items = unknown[];

function outdateAll(shape: Shape): void {
  if (!isContainer(shape)) return;
  outdate(shape);
  if (shape.type !== 'struct') return outdateAll(shape.item);
  for (const member of shape.fields) outdateAll(member);
}

function isOwn(part: object): boolean {
  if (isLive(part)) noteCopy();
  return !isLive(part);
}

/** What has been stored is frozen. */
function settle(shape: Shape, value: unknown): void {
  eachContainer(shape, value, isOwn, Object.freeze);
}

export function storeContainer(shape: Container, place: Place, value: unknown): void {
  if (isLive(value) && value === handleAt(shape, place)) return;
  write(shape, place, encode(shape, value));
  settle(shape, value);
  outdateAll(shape);
}

export function lengthOf(live: object): number {
  return whole(checked(call(op.Length, enter(placeIn(live)), shapeOf(live).list)));
}

/** The index must be in range. */
export function itemOf(live: object, index: number): unknown {
  if (!isWithin(index, lengthOf(live))) interpret();
  return loadItem(shapeOf(live), itemPlace(live, index));
}

export function itemOrUndefined(live: object, index: number): unknown {
  if (isWithin(index, lengthOf(live))) return loadItem(shapeOf(live), itemPlace(live, index));
  seldom();
  return undefined;
}

function replace(live: object, start: number, count: number, added: Items): void {
  const shape = shapeOf(live);
  const following = lengthOf(live) - start - count;
  const later = added.length === count ? 0 : following;
  spliceItems(shape, placeIn(live), [start, count, later], encodeItems(shape, added, []));
  if (!isContainer(shape.item)) return;
  for (const item of added) settle(shape.item, shape.type === 'map' ? (item as Items)[1] : item);
  if (count > 0 || following > 0) outdateAll(shape.item);
}

export function setItem(list: object, index: number, value: unknown): void {
  const length = lengthOf(list);
  if (isWithin(index, length)) return store(shapeOf(list).item, itemPlace(list, index), value);
  seldom();
  if (index === length) replace(list, index, 0, [value]);
  else interpret();
}

export function setLength(list: object, length: number): void {
  if (!(length >= 0 && length <= lengthOf(list))) interpret();
  replace(list, whole(length), lengthOf(list) - whole(length), []);
}

/** An item that is about to be removed, as the value that it will be afterwards. */
function removedItem(list: object, index: number): unknown {
  const [item, shape] = [itemOf(list, index), shapeOf(list).item];
  if (!isContainer(shape)) return item;
  call(op.Waive, 1);
  checked(
    call(op.Read, enter(itemPlace(list, index)), shape.word, shape.words, shape.list, shape.lists),
  );
  call(op.Waive, 0);
  const loose = read(shape, stream());
  eachContainer(shape, loose, () => true, loosen);
  freezeVectors(shape, loose);
  return loose;
}

function freezeVectors(shape: Shape, value: unknown): void {
  if (shape.type === 'vec') Object.freeze(value);
  if (shape.type === 'list' && (isContainer(shape.item) || shape.item.type === 'vec')) {
    for (const item of value as Items) freezeVectors(shape.item, item);
  }
  if (shape.type !== 'struct') return;
  for (const member of shape.fields) {
    freezeVectors(member, (value as Record<string, unknown>)[member.key]);
  }
}

function splice(list: object, from: number, most: number, added: Items): Items {
  const { start, count } = removal(lengthOf(list), from, most);
  const [removed, shape]: [Items, Shape] = [[], shapeOf(list).item];
  for (let at = start; at < start + count; at++) append(removed, removedItem(list, at));
  replace(list, start, count, added);
  // An item that has been copied may now stand for its copy, which is not followed here.
  if (isContainer(shape) && anyCopied()) for (const loose of removed) settle(shape, loose);
  return removed;
}

export const listMethods: ThisType<Items> = {
  ...arrayMethods,
  push(...added: Items): number {
    replace(this, this.length, 0, added);
    return this.length;
  },
  unshift(...added: Items): number {
    replace(this, 0, 0, added);
    return this.length;
  },
  pop(): unknown {
    return splice(this, -1, 1, []).at(0);
  },
  shift(): unknown {
    return splice(this, 0, 1, []).at(0);
  },
  splice(from: number, most: number = 0, ...added: Items): Items {
    return splice(this, from, hasArguments(1) && !hasArguments(2) ? Infinity : most, added);
  },
};

function find(map: object, key: unknown): number {
  return whole(findKey(shapeOf(map), placeIn(map), key));
}

function keysOf(map: object): Items {
  const keys: Items = [];
  const length = lengthOf(map);
  for (let at = 0; at < length; at++) append(keys, copy(KEY, itemPlace(map, at)));
  return keys;
}

/** The keys are listed when the loop starts. It passes over those that have been deleted since. */
function eachEntry<T>(map: object, pick: (key: unknown, item: unknown) => T): Iterable<T> {
  let keys: Items = [];
  let [listed, found] = [false, 0];
  const count = (): number => {
    if (!listed) keys = keysOf(map);
    listed = true;
    return keys.length;
  };
  const entry = (at: number): T => pick(keys[at], loadItem(shapeOf(map), itemPlace(map, found)));
  return cursor(count, entry, (at) => (found = find(map, keys[at])) >= 0);
}

export const mapMethods: ThisType<Map<string, unknown>> = {
  has(key: string): boolean {
    return find(this, key) >= 0;
  },
  get(key: string): unknown {
    const at = find(this, key);
    return at < 0 ? undefined : loadItem(shapeOf(this), itemPlace(this, at));
  },
  set(key: string, value: unknown): unknown {
    const at = find(this, key);
    if (at < 0) replace(this, -1 - at, 0, [[key, value]]);
    else store(shapeOf(this).item, itemPlace(this, at), value);
    return this;
  },
  delete(key: string): boolean {
    const at = find(this, key);
    if (at >= 0) replace(this, at, 1, []);
    return at >= 0;
  },
  clear(): void {
    replace(this, 0, lengthOf(this), []);
  },
  keys(): Iterable<unknown> {
    return keysOf(this).values();
  },
  values(): Iterable<unknown> {
    return eachEntry(this, (_, item) => item);
  },
  entries(): Iterable<unknown> {
    return eachEntry(this, (key, item) => [key, item]);
  },
  forEach(visit: (item: unknown, key: string, map: unknown) => void, receiver?: unknown): void {
    requireCallback(visit, receiver);
    for (const [key, item] of this.entries()) visit(item, key, this);
  },
  '@@iterator'(): Iterable<unknown> {
    return this.entries();
  },
};
