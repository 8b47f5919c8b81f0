// Where a field is: in an entity's own row, or in an item of one of its lists.

import { call, callForVector, checked, op, stream } from '../link';
import { COST, charge } from '../meter';
import type { Shape } from '../shapes';
import { read } from '../values';
import type { Items } from './items';
import { lives } from './live';
import type { Live } from './live';

export interface Place {
  readonly id: number;
  /** The list or map that this is an item of. */
  readonly items: Items | null;
  index: number;
  /** The live objects of the fields here. */
  readonly lives: Map<Shape, Live>;
}

const entityPlaces = new Map<number, Place>();
export let hasPlaces = false;

/** To be called between handlers: no place or live object outlasts one. */
export function forgetPlaces(): void {
  hasPlaces = false;
  entityPlaces.clear();
  lives.clear();
}

export function placeOf(id: number): Place {
  let place = entityPlaces.get(id);
  hasPlaces = true;
  if (!place) entityPlaces.set(id, (place = { id, items: null, index: 0, lives: new Map() }));
  return place;
}

/** Leads the next field call to a place, and returns the entity's id. */
export function enter(place: Place): number {
  if (place.items) {
    enter(place.items.place);
    call(op.Enter, place.items.shape.list, place.index);
  }
  return place.id;
}

/** A plain copy of a field. */
export function copy(shape: Shape, place: Place): unknown {
  checked(call(op.Read, enter(place), shape.word, shape.words, shape.list, shape.lists));
  charge(COST.stream);
  const next = stream();
  return read(shape, () => {
    charge(COST.streamed);
    return next();
  });
}

/** Frozen, so that `self.pos.x = 1` throws. */
export function loadVector(id: number, { word, words }: Shape): unknown {
  const value = callForVector(op.Read, id, word, words);
  return typeof value === 'object' ? value : checked(value);
}
