// The part of `world` that finds, makes, places and removes entities.

import { find, found, handleOf } from './entities';
import type { Handle } from './entities';
import { call, checked, op } from './link';
import { SEAT_KIND, numbering } from './shapes';
import type { Point, Shapes } from './shapes';
import { depthOf, idOf, number } from './values';

export const ORIGIN: Point = { x: 0, y: 0, z: 0 };

function made(answer: number, kind: number, fields: object | undefined): Handle {
  const entity = handleOf(checked(answer), kind);
  if (fields === undefined) return entity;
  for (const [key, value] of Object.entries(fields)) {
    if (value !== undefined) (entity as unknown as Record<string, unknown>)[key] = value;
  }
  return entity;
}

export function spaceMethods({ kinds, dimensions }: Shapes): object {
  const kindOf = numbering('kind', kinds, SEAT_KIND + 1);
  const { Near } = op;
  const flat = dimensions === 2;

  return {
    all(name: string): Handle[] {
      const kind = kindOf(name);
      return found(call(op.All, kind), kind);
    },
    near(name: string, at: Point, radius: number): Handle[] {
      const kind = kindOf(name);
      // An interpreter pays for every call, so in 2D the checks are called only to fail.
      const fits = flat && typeof at?.x === 'number' && typeof at.y === 'number';
      const z = fits ? 0 : depthOf(at, 'world.near', dimensions);
      if (typeof radius !== 'number') number(radius, "world.near's radius");
      const answer = call(Near, kind, at.x, at.y, z, radius);
      return answer === 0 ? [] : found(answer, kind);
    },
    nearest(
      name: string,
      at: Point,
      options?: { within?: number; except?: Handle },
    ): Handle | undefined {
      const kind = kindOf(name);
      const z = depthOf(at, 'world.nearest', dimensions);
      const within = number(options?.within ?? Infinity, 'within');
      const except = idOf(options?.except ?? 0, 'except');
      const id = checked(call(op.Nearest, kind, at.x, at.y, z, within, except));
      return id === 0 ? undefined : handleOf(id, kind);
    },
    inBox(name: string, min: Point, max: Point): Handle[] {
      const kind = kindOf(name);
      const low = depthOf(min, 'world.inBox', dimensions);
      const high = depthOf(max, 'world.inBox', dimensions);
      return found(call(op.InBox, kind, min.x, min.y, low, max.x, max.y, high), kind);
    },
    get(id: number | null | undefined, name?: string): Handle | undefined {
      const given = idOf(id ?? 0, 'world.get');
      if (name === undefined) return find(given);
      const kind = kindOf(name);
      return checked(call(op.KindOf, given)) === kind ? handleOf(given >>> 0, kind) : undefined;
    },
    place(entity: Handle, at: Point): void {
      const z = depthOf(at, 'world.place', dimensions);
      checked(call(op.Place, idOf(entity, 'world.place'), at.x, at.y, z));
    },
    spawn(name: string, at: Point = ORIGIN, fields?: object, options?: { owner?: Handle }): Handle {
      const kind = kindOf(name);
      const z = depthOf(at, 'world.spawn', dimensions);
      const owner = idOf(options?.owner ?? 0, 'owner');
      return made(call(op.Spawn, kind, at.x, at.y, z, owner), kind, fields);
    },
    embody(seat: Handle, name: string, at: Point = ORIGIN, fields?: object): Handle {
      const kind = kindOf(name);
      const z = depthOf(at, 'at', dimensions);
      return made(call(op.Embody, idOf(seat, 'world.embody'), kind, at.x, at.y, z), kind, fields);
    },
    despawn(entity: Handle): void {
      checked(call(op.Despawn, idOf(entity, 'world.despawn')));
    },
  };
}
