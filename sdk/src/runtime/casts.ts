// The part of `world` that sends rays and bodies through the room. The other side is
// `crates/engine/src/calls/geometry.rs`.

import { find } from './entities';
import type { Handle } from './entities';
import { call, checked, link, op, push, stream } from './link';
import { COST, charge } from './meter';
import { SEAT_KIND, numbering } from './shapes';
import type { Point, Shapes } from './shapes';
import { depthOf, idOf, isObject, mismatch, number, vectorAt } from './values';

interface Filter {
  readonly kinds?: string | readonly string[];
  readonly except?: unknown;
  readonly where?: (entity: Handle) => unknown;
  readonly map?: boolean;
  readonly solids?: boolean;
  readonly atTick?: number;
}

interface Hit {
  readonly at: Point;
  readonly normal: Point;
  readonly distance: number;
  readonly entity: Handle | undefined;
  readonly region: string | undefined;
}

const FILTER_KEYS = ['kinds', 'except', 'where', 'map', 'solids', 'atTick'];

function listOf<T>(given: T | readonly T[] | undefined): readonly T[] {
  return Array.isArray(given) ? given : given === undefined ? [] : [given as T];
}

export function castMethods({ kinds, dimensions }: Shapes): object {
  const kindOf = numbering('kind', kinds, SEAT_KIND + 1);
  const { Slide } = op;
  const flat = dimensions === 2;

  /** A misspelt key would let a shot hit what it should pass, so it throws. */
  function encodeFilter(filter: Filter): number[] {
    if (!isObject(filter) || Array.isArray(filter)) {
      throw mismatch('filter', "an object such as { kinds: 'tank', except: self }", filter);
    }
    for (const key of Object.keys(filter)) {
      if (FILTER_KEYS.includes(key)) continue;
      throw new TypeError(`a filter has no '${key}'; it takes: ${FILTER_KEYS.join(', ')}`);
    }
    const { atTick, map = true, solids = true } = filter;
    const tick = atTick === undefined ? 0 : number(atTick, 'atTick');
    const named = listOf(filter.kinds);
    const numbers = [map ? 1 : 0, solids ? 1 : 0, atTick === undefined ? 0 : 1, tick, named.length];
    for (const name of named) numbers.push(kindOf(name));
    for (const passed of listOf(filter.except)) numbers.push(idOf(passed ?? 0, 'except'));
    return numbers;
  }

  function readHit(): Hit {
    const { io } = link;
    const [at, normal] = [vectorAt(io, 0, dimensions), vectorAt(io, 3, dimensions)];
    const [distance, id, part] = [io[6], io[7], io[8]];
    const entity = id === 0 ? undefined : find(id);
    const region = part < 0 ? undefined : kinds[call(op.KindOf, id)].regions![part];
    return { at, normal, distance, entity, region };
  }

  /** An entity that `where` turns down joins those that are passed through, and the cast is made again. */
  function cast(filter: Filter | undefined, ask: () => number): Hit | undefined {
    const numbers = filter === undefined ? undefined : encodeFilter(filter);
    for (;;) {
      if (numbers) push(numbers);
      if (checked(ask()) === 0) return undefined;
      const hit = readHit();
      if (!hit.entity || filter?.where === undefined || filter.where(hit.entity)) return hit;
      numbers!.push(hit.entity.id);
    }
  }

  function readContacts(count: number): object {
    charge(count * COST.container);
    const next = stream();
    const numbers: number[] = [];
    for (let at = 0; at <= count * 8; at++) numbers[at] = next();
    const contacts: object[] = [];
    for (let at = 1; at < numbers.length; at += 8) {
      contacts.push({
        at: vectorAt(numbers, at, dimensions),
        normal: vectorAt(numbers, at + 3, dimensions),
        speed: numbers[at + 6],
        entity: numbers[at + 7] === 0 ? undefined : find(numbers[at + 7]),
      });
    }
    return { contacts, ground: numbers[0] < 0 ? undefined : contacts[numbers[0]] };
  }

  return {
    ray(from: Point, way: Point, distance: number, filter?: Filter): Hit | undefined {
      const z = depthOf(from, 'world.ray', dimensions);
      const wayZ = depthOf(way, 'world.ray', dimensions);
      const length = number(distance, "world.ray's distance");
      const [{ x, y }, { x: wayX, y: wayY }] = [from, way];
      return cast(filter, () => call(op.Ray, x, y, z, wayX, wayY, wayZ, length));
    },
    sweep(entity: Handle, delta: Point, filter?: Filter): Hit | undefined {
      const z = depthOf(delta, 'world.sweep', dimensions);
      const [{ x, y }, id] = [delta, idOf(entity, 'world.sweep')];
      return cast(filter, () => call(op.Sweep, id, x, y, z));
    },
    slide(entity: Handle, delta: Point): object | undefined {
      const fits = flat && typeof delta?.x === 'number' && typeof delta.y === 'number';
      const z = fits ? 0 : depthOf(delta, 'world.slide', dimensions);
      const count = call(Slide, idOf(entity, 'world.slide'), delta.x, delta.y, z);
      return count === 0 ? undefined : readContacts(checked(count));
    },
    poseAt(entity: Handle, tick: number): object {
      checked(call(op.PoseAt, idOf(entity, 'world.poseAt'), number(tick, "world.poseAt's tick")));
      return { pos: vectorAt(link.io, 0, dimensions), heading: link.io[3] };
    },
  };
}
