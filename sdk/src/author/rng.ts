// Random numbers that follow from a seed alone, the same on the host and in every browser.

/** A seeded sequence, made by `rng`. It is predictable by design: keep secrets out of it. */
export interface Rng {
  /** A number from 0 up to, but not including, 1. */
  next(): number;
  /** A whole number from 0 to `count - 1`. */
  int(count: number): number;
  /** One of `items`. Throws if there are none. */
  pick<T>(items: readonly T[]): T;
  /** A new array of `items` in random order. */
  shuffle<T>(items: readonly T[]): T[];
}

/** 2³² over the golden ratio. It is odd, so adding it visits every 32-bit state. */
const STRIDE = 0x9e3779b9;

/** Spreads every bit of `word` over the result, with the constants of MurmurHash3's last step. */
function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

class Sequence implements Rng {
  // A plain property, where a closure would hide the state from `Object.freeze`.
  private state: number;

  constructor(seed: number) {
    this.state = scramble(seed);
  }

  next(): number {
    this.state = (this.state + STRIDE) >>> 0;
    return scramble(this.state) / 0x1_0000_0000;
  }

  int(count: number): number {
    if (!Number.isInteger(count) || count < 1) {
      throw new RangeError(`int(count) needs a whole number of 1 or more, and got ${count}`);
    }
    return Math.floor(this.next() * count);
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) {
      throw new RangeError('pick(items) got an empty array; check its length first');
    }
    return items[this.int(items.length)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const shuffled = items.slice();
    for (let last = shuffled.length - 1; last > 0; last--) {
      const other = this.int(last + 1);
      const item = shuffled[last] as T;
      shuffled[last] = shuffled[other] as T;
      shuffled[other] = item;
    }
    return shuffled;
  }
}

/**
 * The sequence that `seed` names, for what everyone must work out alike, such as a shared bag of
 * pieces. `seed` is a whole number, of which the low 32 bits count. Keep the seed in a field and
 * make the sequence where it is needed: rules hold no state outside fields.
 *
 * @example
 * const bag = rng(world.shared.seed + self.bagsUsed).shuffle(PIECES);
 */
export function rng(seed: number): Rng {
  if (!Number.isInteger(seed)) {
    throw new RangeError(`rng(seed) needs a whole number, and got ${seed}; round it first`);
  }
  return new Sequence(seed);
}
