// The `old` that `migrate` is given: the room as it was stored. `crates/engine/src/save/former.rs`
// is the other side.

import { call, checked, op, push, stream } from './link';
import { KEY, ROOM_ID } from './shapes';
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

export const former: object = Object.freeze({
  get,
  has: (name: string): boolean => ask(op.FormerHas, name) === 1,
  drop: (name: string): void => void ask(op.FormerDrop, name),
  all(kind: string): object[] {
    const ids = Array.from({ length: ask(op.FormerAll, kind) }, stream());
    return ids.map((id) => ({ id, pos: get(id, 'pos') }));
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
