// What the device last knew of one player's saves, and what writes make of that.

import { bytesOf, isStat } from './outbox';
import type { Op } from './outbox';
import type { Store } from './store';
import type { SaveList } from './types';

export interface Stored {
  readonly value: unknown;
  readonly version: number;
  /** The write of this device's that made this version. */
  readonly by?: string;
}

export type Stats = Record<string, number>;

/** The answers that are kept: to `saves/get` for each key, to `saves/list` and to `stats/list`. */
interface Answers {
  [key: `key:${string}`]: Stored;
  list: SaveList;
  stats: Stats;
}

export class Cache {
  readonly #store: Store;
  readonly #prefix: string;

  constructor(store: Store, owner: string) {
    this.#store = store;
    this.#prefix = `cache:${owner}:`;
  }

  get<Name extends keyof Answers>(name: Name): Answers[Name] | undefined {
    return this.#store.get(this.#prefix + name);
  }

  set<Name extends keyof Answers>(name: Name, answer: Answers[Name]): void {
    this.#store.set(this.#prefix + name, answer);
  }

  /** Notes what the server has for a key. */
  read(key: string, stored: Stored): void {
    if (stored.version !== this.get(`key:${key}`)?.version) this.set(`key:${key}`, stored);
  }

  /** Notes a write that the server has taken. */
  written(op: Op, result: { version?: number; value?: number }): void {
    if (isStat(op)) {
      const stats = this.get('stats');
      if (stats) this.set('stats', { ...stats, [op.key]: result.value! });
      return;
    }
    const version = result.version!;
    this.set(`key:${op.key}`, { value: op.value ?? null, version, by: op.id });
    const list = this.get('list');
    if (list) this.set('list', listAfter(list, { ...op, version }));
  }
}

export function statsAfter(stats: Stats, { op, key, value }: Op): Stats {
  if (!isStat({ op })) return stats;
  const given = value as number;
  if (!Object.hasOwn(stats, key)) return { ...stats, [key]: given };
  const combined = op === 'add' ? stats[key] + given : Math[op as 'max' | 'min'](stats[key], given);
  return { ...stats, [key]: combined };
}

export function listAfter(list: SaveList, { op, key, value, version = 0 }: Op): SaveList {
  if (isStat({ op })) return list;
  const keys = list.keys.filter((item) => item.key !== key);
  if (op === 'set') keys.push({ key, version, bytes: bytesOf(value), updatedAt: Date.now() });
  return { ...list, keys: keys.sort((a, b) => (a.key < b.key ? -1 : 1)) };
}
