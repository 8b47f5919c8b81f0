// Reading and writing fields, and the live objects that stand for lists, maps and structs.
//
// A live object keeps no values; it names a place in an entity, so `self.hand.push(card)` writes
// the room. It behaves as a reference would in plain JavaScript. When its place is overwritten or
// removed it keeps the old contents as an ordinary value, and when that value is stored again it
// moves to the new place. Any other object is copied when stored, and then frozen, so that a
// later write to it is an error and not a silent loss.

import { call, checked, link, op, push, stream } from './link';
import { KEY } from './shapes';
import type { ItemsShape, Shape, StructShape } from './shapes';
import { encode, encodeItems, entriesOf, fromWord, point, read, toWord } from './values';

/** An entity's own row, or an item in one of its lists. */
export interface Place {
  readonly id: number;
  readonly items: Items | null;
  index: number;
  readonly lives: Map<Shape, Live>;
}

/** The live objects of this handler, by what rules hold. None outlasts it. */
const lives = new Map<unknown, Live>();
const entityPlaces = new Map<number, Place>();

export function forgetPlaces(): void {
  if (entityPlaces.size === 0) return;
  entityPlaces.clear();
  lives.clear();
}

export function placeOf(id: number): Place {
  let place = entityPlaces.get(id);
  if (!place) entityPlaces.set(id, (place = { id, items: null, index: 0, lives: new Map() }));
  return place;
}

/** Leads the next field call to a place, and returns the entity's id. */
function enter(place: Place): number {
  if (place.items) {
    enter(place.items.place);
    call(op.Enter, place.items.shape.list, place.index);
  }
  return place.id;
}

/** A plain copy of a field. */
export function copy(shape: Shape, place: Place): unknown {
  checked(call(op.Read, enter(place), shape.word, shape.words, shape.list, shape.lists));
  return read(shape, stream());
}

export function load(shape: Shape, place: Place): unknown {
  switch (shape.type) {
    case 'text':
      return copy(shape, place);
    case 'vec':
      return loadVector(enter(place), shape.word);
    case 'struct':
    case 'list':
    case 'map':
      return (place.lives.get(shape) ?? makeLive(shape, place)).handle;
    default:
      return fromWord(shape, checked(call(op.Get, enter(place), shape.word)));
  }
}

/** Frozen, so that `self.pos.x = 1` throws. */
export function loadVector(id: number, word: number): unknown {
  checked(call(op.Read, id, word, 2));
  const { io } = link;
  return Object.freeze({ x: io[0], y: io[1] });
}

export function store(shape: Shape, place: Place, value: unknown): void {
  if (shape.type === 'vec') {
    const { x, y } = point(value, shape.name);
    checked(call(op.SetVector, enter(place), shape.word, x, y));
  } else if (shape.type === 'struct' || shape.lists > 0) {
    if (value !== undefined && place.lives.get(shape)?.handle === value) return;
    const values = encode(shape, value);
    const old = release(shape, place);
    try {
      push(values);
      checked(call(op.Write, enter(place), shape.word, shape.words, shape.list, shape.lists));
    } catch (error) {
      if (old) settle(shape, place, old);
      throw error;
    }
    settle(shape, place, value);
  } else {
    const word = toWord(shape, value);
    checked(call(op.Set, enter(place), shape.word, word));
  }
}

function makeLive(shape: StructShape | ItemsShape, place: Place): Live {
  let live: Live;
  if (shape.type === 'struct') live = new LiveStruct(shape, place);
  else live = shape.type === 'list' ? new LiveList(shape, place) : new LiveMap(shape, place);
  lives.set(live.handle, live);
  place.lives.set(shape, live);
  return live;
}

/** Turns a field's live object, if it has one, into an ordinary value, and returns that. */
function release(shape: Shape, place: Place): unknown {
  const live = place.lives.get(shape);
  if (!live) return undefined;
  live.release();
  live.loose = true;
  place.lives.delete(shape);
  return live.handle;
}

/** A field's value for whoever takes it out of its place. */
function takeOut(shape: Shape, place: Place): unknown {
  return release(shape, place) ?? (shape.type === 'vec' ? load(shape, place) : copy(shape, place));
}

function isContainer(shape: Shape): shape is StructShape | ItemsShape {
  return shape.type === 'struct' || shape.type === 'list' || shape.type === 'map';
}

/** Sees to it that no later write to a value that has just been stored is silently lost. */
function settle(shape: Shape, place: Place, value: unknown): void {
  if (!isContainer(shape) || typeof value !== 'object' || value === null) return;
  const live = lives.get(value);
  if (live && !live.loose) return;
  const contents = shape.type === 'map' ? entriesOf(shape, value) : Object.entries(value);
  if (live?.shape.type === shape.type && !Object.isFrozen(value)) {
    live.moveTo(shape, place);
    live.loose = false;
    place.lives.set(shape, live);
  } else {
    lock(value);
  }
  if (shape.type === 'struct') {
    const members = new Map(contents);
    for (const member of shape.fields) settle(member, place, members.get(member.key));
  } else if (isContainer(shape.item)) {
    const items = (place.lives.get(shape) ?? makeLive(shape, place)) as Items;
    for (const [key, item] of contents) {
      settle(shape.item, items.at(items instanceof LiveMap ? items.find(key) : Number(key)), item);
    }
  }
}

function lock(value: object): void {
  if (value instanceof Map && !Object.isFrozen(value)) {
    const refuse = (): never => {
      throw new TypeError('this Map was copied into a field; change the field instead');
    };
    Object.assign(value, { set: refuse, delete: refuse, clear: refuse });
  }
  Object.freeze(value);
}

abstract class Live<S extends StructShape | ItemsShape = StructShape | ItemsShape> {
  /** What rules hold. */
  abstract readonly handle: object;
  loose = false;

  constructor(
    public shape: S,
    public place: Place,
  ) {}

  /** Copies the contents into `handle`, which stops looking at the room. */
  abstract release(): void;

  moveTo(shape: S, place: Place): void {
    this.shape = shape;
    this.place = place;
  }
}

/** A proxy without traps is its target, so removing them releases it. */
function setTraps(handler: object, traps: object | null): void {
  Object.setPrototypeOf(handler, traps);
}

function refuseChange(): never {
  throw new TypeError('a field keeps its declared shape: assign to it, or use splice');
}

const fixedShape = {
  defineProperty: refuseChange,
  deleteProperty: refuseChange,
  preventExtensions: refuseChange,
  setPrototypeOf: refuseChange,
};

function describe(value: unknown): PropertyDescriptor {
  return { value, writable: true, enumerable: true, configurable: true };
}

interface Trapping<L> {
  readonly live: L;
}

const structTraps: ProxyHandler<object> & ThisType<Trapping<LiveStruct>> = {
  ...fixedShape,
  get(target, key) {
    const member = this.live.member(key);
    return member ? load(member, this.live.place) : Reflect.get(target, key);
  },
  set(_, key, value) {
    const member = this.live.member(key);
    if (!member)
      throw new TypeError(`there is no field '${String(key)}' here; declare it in game.ts`);
    store(member, this.live.place, value);
    return true;
  },
  has(target, key) {
    return this.live.member(key) !== undefined || key in target;
  },
  ownKeys() {
    return this.live.shape.fields.map((member) => member.key);
  },
  getOwnPropertyDescriptor(_, key) {
    const member = this.live.member(key);
    return member && describe(load(member, this.live.place));
  },
};

class LiveStruct extends Live<StructShape> {
  private readonly target: Record<string, unknown> = {};
  private readonly handler = { __proto__: structTraps, live: this };
  readonly handle: object = new Proxy(this.target, this.handler as ProxyHandler<object>);

  member(key: string | symbol): Shape | undefined {
    for (const member of this.shape.fields) if (member.key === key) return member;
    return undefined;
  }

  release(): void {
    for (const member of this.shape.fields) this.target[member.key] = takeOut(member, this.place);
    setTraps(this.handler, null);
  }

  override moveTo(shape: StructShape, place: Place): void {
    super.moveTo(shape, place);
    for (const key of Object.keys(this.target)) delete this.target[key];
    setTraps(this.handler, structTraps);
  }
}

/** What lists and maps share: items that keep their live objects as their indexes shift. */
abstract class Items extends Live<ItemsShape> {
  private places = new Map<number, Place>();
  private knownLength = -1;

  get length(): number {
    if (this.knownLength < 0)
      this.knownLength = checked(call(op.Length, enter(this.place), this.shape.list));
    return this.knownLength;
  }

  at(index: number): Place {
    let place = this.places.get(index);
    if (place) return place;
    place = {
      id: this.place.id,
      items: this,
      index,
      lives: isContainer(this.shape.item) ? new Map() : NO_LIVES,
    };
    if (place.lives !== NO_LIVES) this.places.set(index, place);
    return place;
  }

  /** Replaces `count` items, for a list with values and for a map with entries. */
  replace(start: number, count: number, items: readonly unknown[]): void {
    const { shape, length } = this;
    const values = encodeItems(shape, items, []);
    const displaced =
      start < length ? [...this.places.values()].filter((place) => place.index >= start) : [];
    const removed = displaced.filter((place) => place.index < start + count);
    const released = removed.map((place) => release(shape.item, place));
    try {
      push(values);
      checked(call(op.Splice, enter(this.place), shape.list, start, count));
    } catch (error) {
      removed.forEach((place, at) => settle(shape.item, place, released[at]));
      throw error;
    }
    this.knownLength = length - count + items.length;
    for (const place of displaced) this.places.delete(place.index);
    for (const place of displaced) {
      if (place.index >= start + count)
        this.places.set((place.index += items.length - count), place);
    }
    if (!isContainer(shape.item)) return;
    items.forEach((item, at) => {
      settle(shape.item, this.at(start + at), shape.type === 'map' ? (item as unknown[])[1] : item);
    });
  }

  override moveTo(shape: ItemsShape, place: Place): void {
    super.moveTo(shape, place);
    this.places = new Map();
    this.knownLength = -1;
  }
}

/** Shared by the places of numbers, vectors and texts, which have no live objects. */
const NO_LIVES = new Map<Shape, Live>();

function indexOf(key: string | symbol): number {
  const first = typeof key === 'string' ? key.charCodeAt(0) : 0;
  return first >= 48 && first <= 57 && Number.isInteger(Number(key)) ? Number(key) : -1;
}

const listTraps: ProxyHandler<unknown[]> & ThisType<Trapping<LiveList>> = {
  ...fixedShape,
  get(target, key) {
    const { live } = this;
    if (key === 'length') return live.length;
    const index = indexOf(key);
    if (index < 0) return listMethods.get(key) ?? Reflect.get(target, key);
    return index < live.length ? load(live.shape.item, live.at(index)) : undefined;
  },
  set(_, key, value) {
    const { live } = this;
    const index = key === 'length' ? (value as number) : indexOf(key);
    if (!(index >= 0 && index <= live.length && Number.isInteger(index))) {
      const change =
        key === 'length' ? `have its length set to ${index}` : `be set at ${String(key)}`;
      throw new RangeError(
        `\`${live.shape.name}\` has ${live.length} items, so it cannot ${change}`,
      );
    }
    if (key === 'length') live.replace(index, live.length - index, []);
    else if (index === live.length) live.replace(index, 0, [value]);
    else store(live.shape.item, live.at(index), value);
    return true;
  },
  has(target, key) {
    const index = indexOf(key);
    return index < 0 ? key in target : index < this.live.length;
  },
  ownKeys() {
    return [...Array.from({ length: this.live.length }, (_, index) => String(index)), 'length'];
  },
  getOwnPropertyDescriptor(_, key) {
    const { live } = this;
    if (key === 'length') return { value: live.length, writable: true };
    const index = indexOf(key);
    return index >= 0 && index < live.length
      ? describe(load(live.shape.item, live.at(index)))
      : undefined;
  },
};

/** The methods that shift items do it in one call, where Array's own would move each in turn. */
const listMethods = new Map<string | symbol, unknown>(
  Object.entries({
    push(this: unknown[], ...items: unknown[]): number {
      splice(this, this.length, 0, items);
      return this.length;
    },
    unshift(this: unknown[], ...items: unknown[]): number {
      splice(this, 0, 0, items);
      return this.length;
    },
    pop(this: unknown[]): unknown {
      return splice(this, -1, 1, [])[0];
    },
    shift(this: unknown[]): unknown {
      return splice(this, 0, 1, [])[0];
    },
    splice(
      this: unknown[],
      ...[start, count, ...items]: [number, number?, ...unknown[]]
    ): unknown[] {
      return splice(this, start, arguments.length === 1 ? Infinity : (count ?? 0), items);
    },
  }).map(([name, method]) => [name, Object.freeze(method)]),
);

function splice(handle: unknown[], from: number, most: number, items: unknown[]): unknown[] {
  const live = lives.get(handle);
  if (!(live instanceof LiveList) || live.loose)
    return Array.prototype.splice.call(handle, from, most, ...items);
  const within = (value: number, limit: number): number => Math.max(0, Math.min(value, limit));
  const whole = Math.trunc(from) || 0;
  const start = within(whole < 0 ? whole + live.length : whole, live.length);
  const count = within(Math.trunc(most) || 0, live.length - start);
  // Live objects among these are released by `replace`, and keep their contents.
  const removed = Array.from({ length: count }, (_, at) => handle[start + at]);
  live.replace(start, count, items);
  return removed;
}

class LiveList extends Items {
  private readonly target: unknown[] = [];
  private readonly handler = { __proto__: listTraps, live: this };
  readonly handle: object = new Proxy(this.target, this.handler as ProxyHandler<unknown[]>);

  release(): void {
    for (let at = 0; at < this.length; at++)
      this.target.push(takeOut(this.shape.item, this.at(at)));
    setTraps(this.handler, null);
  }

  override moveTo(shape: ItemsShape, place: Place): void {
    super.moveTo(shape, place);
    this.target.length = 0;
    setTraps(this.handler, listTraps);
  }
}

class LiveMap extends Items {
  readonly handle: Map<string, unknown> = Object.setPrototypeOf(new Map(), mapMethods);

  /** The entry's index or, if there is none, -1 less the index that it would get. */
  find(key: unknown): number {
    push(encode(KEY, key));
    return checked(call(op.Find, enter(this.place), this.shape.list));
  }

  keys(): string[] {
    return Array.from({ length: this.length }, (_, at) => copy(KEY, this.at(at)) as string);
  }

  release(): void {
    const entries = this.keys().map(
      (key, at) => [key, takeOut(this.shape.item, this.at(at))] as const,
    );
    Object.setPrototypeOf(this.handle, Map.prototype);
    for (const [key, value] of entries) this.handle.set(key, value);
  }

  override moveTo(shape: ItemsShape, place: Place): void {
    super.moveTo(shape, place);
    this.handle.clear();
    Object.setPrototypeOf(this.handle, mapMethods);
  }
}

function mapOf(handle: object): LiveMap {
  return lives.get(handle) as LiveMap;
}

const mapMethods: object & ThisType<Map<string, unknown>> = Object.freeze({
  __proto__: Map.prototype,
  get size(): number {
    return mapOf(this).length;
  },
  has(key: string): boolean {
    return mapOf(this).find(key) >= 0;
  },
  get(key: string): unknown {
    const live = mapOf(this);
    const at = live.find(key);
    return at < 0 ? undefined : load(live.shape.item, live.at(at));
  },
  set(key: string, value: unknown): unknown {
    const live = mapOf(this);
    const at = live.find(key);
    if (at < 0) live.replace(-1 - at, 0, [[key, value]]);
    else store(live.shape.item, live.at(at), value);
    return this;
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
  *entries(this: Map<string, unknown>): Iterator<[string, unknown]> {
    for (const key of this.keys()) {
      // A loop may delete entries that it has not reached yet.
      const value = this.get(key);
      if (value !== undefined) yield [key, value];
    }
  },
  *values(this: Map<string, unknown>): Iterator<unknown> {
    for (const [, value] of this) yield value;
  },
  forEach(
    this: Map<string, unknown>,
    visit: (value: unknown, key: string, map: unknown) => void,
  ): void {
    for (const [key, value] of this) visit(value, key, this);
  },
  [Symbol.iterator](this: Map<string, unknown>): Iterator<[string, unknown]> {
    return this.entries();
  },
});
