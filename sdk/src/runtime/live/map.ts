// The live `Map` of a map: an empty one, under a prototype whose methods look at the room.

import { waived } from '../link';
import { KEY } from '../shapes';
import type { Shape } from '../shapes';
import { findKey, loadItem, store } from './fields';
import { Items } from './items';
import { lives, refusingWrites } from './live';
import { copy } from './place';
import type { Place } from './place';

type Entries = Map<string, unknown>;

export class LiveMap extends Items {
  readonly handle: Entries = Object.setPrototypeOf(new Map(), mapMethods);

  find(key: unknown): number {
    return findKey(this.shape, this.place, key);
  }

  keys(): string[] {
    return Array.from({ length: this.length }, (_, at) => copy(KEY, this.at(at)) as string);
  }

  locate(key: string): [Shape, Place] {
    return [this.shape.item, this.at(waived(() => this.find(key)))];
  }

  detach(): void {
    const entries = [...(copy(this.shape, this.place) as Entries)];
    this.releaseItems((index, handle) => (entries[index][1] = handle));
    Object.setPrototypeOf(this.handle, Map.prototype);
    for (const [key, value] of entries) this.handle.set(key, value);
  }

  attach(): void {
    this.handle.clear();
    Object.setPrototypeOf(this.handle, mapMethods);
  }
}

function mapOf(handle: object): LiveMap {
  return lives.get(handle) as LiveMap;
}

const mapMethods: object & ThisType<Entries> = Object.freeze({
  __proto__: refusingWrites(Map.prototype, (key) => `this is a Map: write .set('${key}', value)`),
  get size(): number {
    return mapOf(this).length;
  },
  has(key: string): boolean {
    return mapOf(this).find(key) >= 0;
  },
  get(key: string): unknown {
    const live = mapOf(this);
    const at = live.find(key);
    return at < 0 ? undefined : loadItem(live.shape, live.at(at));
  },
  set(key: string, value: unknown): unknown {
    const live = mapOf(this);
    const at = live.find(key);
    if (at < 0) live.replace(-1 - at, 0, [[key, value]]);
    else store(live.shape.item, live.at(at), value);
    return this;
  },
  // Where the engine has these two, its own would write to the empty Map underneath.
  getOrInsert(this: Entries, key: string, value: unknown): unknown {
    return (this.has(key) ? this : this.set(key, value)).get(key);
  },
  getOrInsertComputed(this: Entries, key: string, make: (key: string) => unknown): unknown {
    return (this.has(key) ? this : this.set(key, make(key))).get(key);
  },
  delete(key: string): boolean {
    const live = mapOf(this);
    const at = live.find(key);
    if (at >= 0) live.replace(at, 1, []);
    return at >= 0;
  },
  clear(): void {
    mapOf(this).replace(0, mapOf(this).length, []);
  },
  keys(): Iterator<string> {
    return mapOf(this).keys().values();
  },
  *entries(this: Entries): Iterator<[string, unknown]> {
    for (const key of this.keys()) {
      // A loop may delete entries that it has not reached yet.
      const value = this.get(key);
      if (value !== undefined) yield [key, value];
    }
  },
  *values(this: Entries): Iterator<unknown> {
    for (const [, value] of this) yield value;
  },
  forEach(this: Entries, visit: (value: unknown, key: string, map: unknown) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  },
  [Symbol.iterator](this: Entries): Iterator<[string, unknown]> {
    return this.entries();
  },
});
