// The live array of a list.

import type { Shape } from '../shapes';
import { loadItem, store } from './fields';
import { Items } from './items';
import { fixedShape, lives, ordinaryProperty, setTraps } from './live';
import type { Trapping } from './live';
import { copy } from './place';
import type { Place } from './place';

export class LiveList extends Items {
  private readonly target: unknown[] = [];
  private readonly handler = { __proto__: listTraps, live: this };
  readonly handle: object = new Proxy(this.target, this.handler as ProxyHandler<unknown[]>);

  locate(key: string): [Shape, Place] {
    return [this.shape.item, this.at(Number(key))];
  }

  detach(): void {
    const { target } = this;
    for (const item of copy(this.shape, this.place) as unknown[]) target.push(item);
    this.releaseItems((index, handle) => (target[index] = handle));
    setTraps(this.handler, null);
  }

  attach(): void {
    this.target.length = 0;
    setTraps(this.handler, listTraps);
  }
}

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
    return index < live.length ? loadItem(live.shape, live.at(index)) : undefined;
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
      ? ordinaryProperty(loadItem(live.shape, live.at(index)))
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
  if (!(live instanceof LiveList) || live.loose) {
    return Array.prototype.splice.call(handle, from, most, ...items);
  }
  const within = (value: number, limit: number): number => Math.max(0, Math.min(value, limit));
  const whole = Math.trunc(from) || 0;
  const start = within(whole < 0 ? whole + live.length : whole, live.length);
  const count = within(Math.trunc(most) || 0, live.length - start);
  // Live objects among these are released by `replace`, and keep their contents.
  const removed = Array.from({ length: count }, (_, at) => handle[start + at]);
  live.replace(start, count, items);
  return removed;
}
