// What the objects that stand for structs, lists and maps have in common.
//
// A live object keeps no values; it names a place in an entity, so `self.hand.push(card)` writes
// the room. Once its place is overwritten or removed it is loose: an ordinary value that holds the
// old contents. `moves.ts` decides when it passes from one state to the other.

import type { ItemsShape, Shape, StructShape } from '../shapes';
import type { Place } from './place';

export type Container = StructShape | ItemsShape;

export function isContainer(shape: Shape): shape is Container {
  return shape.type === 'struct' || shape.type === 'list' || shape.type === 'map';
}

/** The live objects of this handler, by their handles. */
export const lives = new Map<unknown, Live>();

export abstract class Live<S extends Container = Container> {
  /** What rules hold. */
  abstract readonly handle: object;
  loose = false;
  /** Whether rules may have got hold of `handle`. */
  seen = false;
  /** The live objects of the places that this one was copied to. */
  copies: Live[] | undefined;

  constructor(
    public shape: S,
    public place: Place,
  ) {}

  /** Where the member, item or entry with this key is. */
  abstract locate(key: string): [Shape, Place];

  /** Copies the contents into `handle`, which stops looking at the room. */
  abstract detach(): void;

  /** Empties `handle`, which looks at `place` again. */
  abstract attach(): void;
}

/** The `this` of a proxy's traps. */
export interface Trapping<L> {
  readonly live: L;
}

/** A proxy without traps is its target, so removing them makes it an ordinary value. */
export function setTraps(handler: object, traps: object | null): void {
  Object.setPrototypeOf(handler, traps);
}

function refuseChange(): never {
  throw new TypeError('a field keeps its declared shape: assign to it, or use splice');
}

export const fixedShape = {
  defineProperty: refuseChange,
  deleteProperty: refuseChange,
  preventExtensions: refuseChange,
  setPrototypeOf: refuseChange,
};

export function ordinaryProperty(value: unknown): PropertyDescriptor {
  return { value, writable: true, enumerable: true, configurable: true };
}

/** A prototype under which assigning to a property that nothing else handles throws. */
export function refusingWrites(parent: object, complaint: (key: string) => string): object {
  return new Proxy(Object.create(parent), {
    set(_, key): never {
      throw new TypeError(complaint(String(key)));
    },
  });
}
