// A handler's own Maps and Sets, and those that modules made. Entries stay in the order added, and
// one that is deleted leaves a gap. A member that a real one lacks is named with `$$`, so that
// rules do not come across it.

import { requireCallback } from './arrays';
import { append, cursor, interpret, note, noted, whole } from './intrinsics';

/** What a snapshot makes of a module's Map or Set: it has no notes, so it is searched. */
interface Table {
  readonly $$order: unknown[];
  readonly $$present: boolean[];
  readonly $$isFixed?: boolean;
  $$size: number;
}

function find(table: Table, key: unknown): number {
  if (!table.$$isFixed) return noted(table, key);
  return Number.isNaN(key) ? table.$$order.findIndex(Number.isNaN) : table.$$order.indexOf(key);
}

/** Writing the size even when it stays the same is what notices a table that has been frozen. */
function add(table: Table, key: unknown): number {
  const known = find(table, key);
  table.$$size += known < 0 ? 1 : 0;
  if (known >= 0) return known;
  note(table, key, table.$$order.length);
  append(table.$$order, typeof key === 'number' ? key + 0 : key);
  append(table.$$present, true);
  return table.$$order.length - 1;
}

function remove(table: Table, key: unknown): boolean {
  const at = find(table, key);
  table.$$size -= at < 0 ? 0 : 1;
  if (at < 0) return false;
  note(table, key, -1);
  table.$$present[whole(at)] = false;
  return true;
}

function each<T>(table: Table, at: (index: number) => T): Iterable<T> {
  return cursor(
    () => table.$$order.length,
    at,
    (index) => table.$$present[index],
  );
}

export class CompiledMap implements Table {
  $$order: unknown[] = [];
  $$items: unknown[] = [];
  $$present: boolean[] = [];
  $$size = 0;

  constructor(entries?: Iterable<unknown[]>) {
    if (entries === undefined || entries === null) return;
    for (const entry of entries) {
      if (!Array.isArray(entry)) interpret();
      this.set(entry[0], entry[1]);
    }
  }
  get size(): number {
    return this.$$size;
  }
  has(key: unknown): boolean {
    return find(this, key) >= 0;
  }
  get(key: unknown): unknown {
    const at = find(this, key);
    return at < 0 ? undefined : this.$$items[at];
  }
  set(key: unknown, item: unknown): this {
    this.$$items[add(this, key)] = item;
    return this;
  }
  delete(key: unknown): boolean {
    return remove(this, key);
  }
  clear(): void {
    this.$$size += 0;
    for (const key of this.keys()) remove(this, key);
  }
  keys(): Iterable<unknown> {
    return each(this, (at) => this.$$order[at]);
  }
  values(): Iterable<unknown> {
    return each(this, (at) => this.$$items[at]);
  }
  entries(): Iterable<unknown[]> {
    return each(this, (at) => [this.$$order[at], this.$$items[at]]);
  }
  forEach(visit: (item: unknown, key: unknown, map: unknown) => void, receiver?: unknown): void {
    requireCallback(visit, receiver);
    for (const [key, item] of this.entries()) visit(item, key, this);
  }
  '@@iterator'(): Iterable<unknown> {
    return this.entries();
  }
}

export class CompiledSet implements Table {
  $$order: unknown[] = [];
  $$present: boolean[] = [];
  $$size = 0;

  constructor(items?: Iterable<unknown>) {
    if (items !== undefined && items !== null) for (const item of items) add(this, item);
  }
  get size(): number {
    return this.$$size;
  }
  has(item: unknown): boolean {
    return find(this, item) >= 0;
  }
  add(item: unknown): this {
    add(this, item);
    return this;
  }
  delete(item: unknown): boolean {
    return remove(this, item);
  }
  clear(): void {
    this.$$size += 0;
    for (const item of this.values()) remove(this, item);
  }
  keys(): Iterable<unknown> {
    return this.values();
  }
  values(): Iterable<unknown> {
    return each(this, (at) => this.$$order[at]);
  }
  forEach(visit: (item: unknown, same: unknown, set: unknown) => void, receiver?: unknown): void {
    requireCallback(visit, receiver);
    for (const item of this.values()) visit(item, item, this);
  }
  '@@iterator'(): Iterable<unknown> {
    return this.values();
  }
}
