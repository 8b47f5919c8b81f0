// What lists and maps share: items that keep their live objects as their indexes shift.

import { call, checked, op } from '../link';
import type { ItemsShape, Shape } from '../shapes';
import { encodeItems } from '../values';
import { spliceItems } from './fields';
import { Live, isContainer } from './live';
import { followCopies, release, releasePart, settle } from './moves';
import { enter } from './place';
import type { Place } from './place';

/** Shared by the places of numbers, vectors and texts, which have no live objects. */
const NO_LIVES = new Map<Shape, Live>();

export abstract class Items extends Live<ItemsShape> {
  /** By index, the items that are containers and have been visited. */
  private readonly places = new Map<number, Place>();
  private knownLength = -1;

  get length(): number {
    if (this.knownLength < 0) {
      this.knownLength = checked(call(op.Length, enter(this.place), this.shape.list));
    }
    return this.knownLength;
  }

  at(index: number): Place {
    const { id } = this.place;
    if (!isContainer(this.shape.item)) return { id, items: this, index, lives: NO_LIVES };
    let place = this.places.get(index);
    if (!place) this.places.set(index, (place = { id, items: this, index, lives: new Map() }));
    return place;
  }

  /** Replaces `count` items, for a list with values and for a map with entries. */
  replace(start: number, count: number, items: readonly unknown[]): void {
    const { shape, length } = this;
    const values = encodeItems(shape, items, []);
    const removed = this.visited(start, start + count);
    const displaced = removed.map((place) => release(shape.item, place));
    const growth = items.length - count;
    try {
      spliceItems(
        shape,
        this.place,
        [start, count, growth === 0 ? 0 : length - start - count],
        values,
      );
    } catch (error) {
      removed.forEach((place, at) => settle(shape.item, place, displaced[at]));
      throw error;
    }
    this.knownLength = length + growth;
    if (!isContainer(shape.item)) return;

    const shifted = growth === 0 ? [] : this.visited(start + count, length);
    for (const place of [...removed, ...shifted]) this.places.delete(place.index);
    for (const place of shifted) this.places.set((place.index += growth), place);
    items.forEach((item, at) => {
      settle(shape.item, this.at(start + at), shape.type === 'map' ? (item as unknown[])[1] : item);
    });
    displaced.forEach(followCopies);
  }

  /** The places in a range of indexes, found by the shorter way so that a `pop` stays cheap. */
  private visited(start: number, end: number): Place[] {
    const { places } = this;
    if (end - start > places.size) {
      return [...places.values()].filter(({ index }) => index >= start && index < end);
    }
    const found: Place[] = [];
    for (let index = start; index < end; index++) {
      const place = places.get(index);
      if (place) found.push(place);
    }
    return found;
  }

  /** Releases the items that have live objects, and hands each over with its index. */
  protected releaseItems(keep: (index: number, handle: object) => void): void {
    for (const place of this.places.values()) {
      const handle = releasePart(this.shape.item, place);
      if (handle) keep(place.index, handle);
    }
    this.places.clear();
    this.knownLength = -1;
  }
}
