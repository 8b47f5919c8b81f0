// Reading and writing a field of any type.
//
// The live classes import this file and it imports them. `LiveList` and `LiveMap` need `Items` to
// be defined first, so only this file may import them, and other folders enter the cycle here.

import { call, checked, op, push } from '../link';
import { COST, charge } from '../meter';
import { KEY } from '../shapes';
import type { ItemsShape, Point, Shape } from '../shapes';
import { depthOf, encode, fromWord, toWord } from '../values';
import { LiveList } from './list';
import { isContainer, lives } from './live';
import type { Container, Live } from './live';
import { LiveMap } from './map';
import { followCopies, release, settle } from './moves';
import { copy, enter, loadVector } from './place';
import type { Place } from './place';
import { LiveStruct } from './struct';

export function load(shape: Shape, place: Place): unknown {
  charge(COST.access);
  if (isContainer(shape)) return handleAt(shape, place);
  if (shape.type === 'text') return copy(shape, place);
  if (shape.type === 'vec') return loadVector(enter(place), shape);
  return fromWord(shape, checked(call(op.Get, enter(place), shape.word)));
}

export function store(shape: Shape, place: Place, value: unknown): void {
  charge(COST.access);
  if (isContainer(shape)) {
    storeContainer(shape, place, value);
  } else if (shape.type === 'text') {
    write(shape, place, encode(shape, value));
  } else if (shape.type === 'vec') {
    const z = depthOf(value, shape.name, shape.words);
    const { x, y } = value as Point;
    checked(
      call(shape.words === 3 ? op.SetVector3 : op.SetVector, enter(place), shape.word, x, y, z),
    );
  } else {
    const word = toWord(shape, value);
    checked(call(op.Set, enter(place), shape.word, word));
  }
}

export function storeContainer(shape: Container, place: Place, value: unknown): void {
  if (value !== undefined && place.lives.get(shape)?.handle === value) return;
  const values = encode(shape, value);
  const old = release(shape, place);
  try {
    write(shape, place, values);
  } catch (error) {
    settle(shape, place, old);
    throw error;
  }
  settle(shape, place, value);
  followCopies(old);
}

export function write(shape: Shape, place: Place, values: readonly number[]): void {
  push(values);
  checked(call(op.Write, enter(place), shape.word, shape.words, shape.list, shape.lists));
}

export function handleAt(shape: Container, place: Place): object {
  const live = liveAt(shape, place);
  live.seen = true;
  return live.handle;
}

/** Reads an item. One that is a struct, a list or a map needs a live object of its own. */
export function loadItem({ item }: ItemsShape, place: Place): unknown {
  if (isContainer(item)) charge(COST.access);
  return load(item, place);
}

/** Replaces `count` items from `start` with those that `values` encodes, and moves `later` more. */
export function spliceItems(
  shape: ItemsShape,
  place: Place,
  [start, count, later]: readonly number[],
  values: readonly number[],
): void {
  charge(isContainer(shape.item) ? COST.container + (later >> 1) : COST.container);
  push(values);
  checked(call(op.Splice, enter(place), shape.list, start, count));
}

/** The index of a map's entry or, if there is none, -1 less the index that it would get. */
export function findKey(shape: ItemsShape, place: Place, key: unknown): number {
  push(encode(KEY, key));
  return checked(call(op.Find, enter(place), shape.list));
}

/** The one live object of a field. */
export function liveAt(shape: Container, place: Place): Live {
  let live = place.lives.get(shape);
  if (live) return live;
  if (shape.type === 'struct') live = new LiveStruct(shape, place);
  else live = shape.type === 'list' ? new LiveList(shape, place) : new LiveMap(shape, place);
  lives.set(live.handle, live);
  place.lives.set(shape, live);
  return live;
}
