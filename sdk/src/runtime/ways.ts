// The part of `world` that finds a way round what is solid. The other side is
// `crates/engine/src/calls/ways.rs`.

import type { Handle } from './entities';
import { call, checked, link, op, push, stream } from './link';
import { COST, charge } from './meter';
import { SEAT_KIND, numbering } from './shapes';
import type { Point, Shapes } from './shapes';
import { depthOf, idOf, mismatch, number, vectorAt } from './values';

interface Options {
  readonly through?: string | readonly string[];
  readonly cell?: number;
}

/** What the numbers that give a goal stand for. */
const POINT = 0;
const ENTITY = 1;
const KIND = 2;

function cellOf(cell: number | undefined): number {
  if (cell === undefined) return 0;
  if (number(cell, 'cell') >= 0.125 && cell <= 64) return cell;
  throw mismatch('cell', 'metres from 0.125 to 64', cell);
}

export function wayMethods({ kinds, dimensions }: Shapes): object {
  const kindOf = numbering('kind', kinds, SEAT_KIND + 1);

  /** Returns a single kind, and streams a list. So nothing that can throw may come after it. */
  function throughOf(through: Options['through']): number {
    if (through === undefined) return 0;
    if (!Array.isArray(through)) return kindOf(through);
    const numbers: number[] = [];
    for (const name of through) numbers.push(kindOf(name));
    push(numbers);
    return 0;
  }

  function ask(which: number, name: string, entity: Handle, goal: unknown, how?: Options): number {
    const id = idOf(entity, name);
    const cell = cellOf(how?.cell);
    if (typeof goal === 'string' && which === op.Flow) {
      return checked(call(which, id, KIND, kindOf(goal), 0, 0, cell, throughOf(how?.through)));
    }
    if ((goal as Handle | undefined)?.id !== undefined) {
      const other = idOf(goal, name);
      return checked(call(which, id, ENTITY, other, 0, 0, cell, throughOf(how?.through)));
    }
    const z = depthOf(goal, name, dimensions);
    const { x, y } = goal as Point;
    return checked(call(which, id, POINT, x, y, z, cell, throughOf(how?.through)));
  }

  return {
    route(entity: Handle, to: Point | Handle, options?: Options): object {
      const count = ask(op.Route, 'world.route', entity, to, options);
      charge(count * COST.container);
      const next = stream();
      const distance = next();
      const reaches = next() === 1;
      const points: Point[] = [];
      for (let at = 0; at < count; at++) {
        points.push(vectorAt([next(), next(), next()], 0, dimensions));
      }
      return { points, distance, reaches };
    },
    flow(entity: Handle, goal: Point | Handle | string, options?: Options): object | undefined {
      if (ask(op.Flow, 'world.flow', entity, goal, options) === 0) return undefined;
      const { io } = link;
      return { direction: vectorAt(io, 0, dimensions), distance: io[3], reaches: io[4] === 1 };
    },
  };
}
