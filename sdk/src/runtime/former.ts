// The `old` that `migrate` is given: the room as it was stored. `crates/engine/src/save/former.rs`
// is the other side.

import { handleOf } from './entities';
import { call, checked, op, push, stream } from './link';
import { KEY, ROOM_ID, SEAT_KIND } from './shapes';
import { encode, idOf, readText } from './values';
import type { Source } from './values';

function ask(question: number, name: string, id = 0): number {
  push(encode({ ...KEY, name: 'a name for `old`' }, name));
  return checked(call(question, id));
}

function get(owner: unknown, field: string): unknown {
  ask(op.FormerGet, field, owner === 'shared' ? ROOM_ID : idOf(owner, 'old.get'));
  return readValue(stream());
}

/** The seat whose body an entity was, so that a player whose kind has gone can be given another. */
function seatOf(id: number): object | undefined {
  const index = (get(id, '$seat') as number) - 1;
  const holder = index < 0 ? 0 : checked(call(op.SeatAt, index));
  return holder === 0 ? undefined : handleOf(holder, SEAT_KIND);
}

export const former: object = Object.freeze({
  get,
  has: (name: string): boolean => ask(op.FormerHas, name) === 1,
  drop: (name: string): void => void ask(op.FormerDrop, name),
  all(kind: string): object[] {
    const ids = Array.from({ length: ask(op.FormerAll, kind) }, stream());
    return ids.map((id) => ({ id, pos: get(id, 'pos'), seat: seatOf(id) }));
  },
});

/** By tag. */
const READERS: readonly ((next: Source) => unknown)[] = [
  (next) => next(),
  (next) => next() !== 0,
  (next) => next() || null,
  readText,
  (next) => Array.from({ length: next() }, () => readValue(next)),
  (next) => new Map(Array.from({ length: next() }, () => [readText(next), readValue(next)])),
];

/** Puts a value together from its columns, each of which comes with its path, such as `.aim.x`. */
function readValue(next: Source): unknown {
  const root: Record<string, unknown> = { '': {} };
  while (next() === 1) {
    const keys = readText(next).split('.');
    const last = keys.pop()!;
    let holder = root;
    for (const key of keys) {
      if (!Object.hasOwn(holder, key)) holder[key] = {};
      holder = holder[key] as Record<string, unknown>;
    }
    holder[last] = READERS[next()](next);
  }
  return root[''];
}
