// Times named calls, and knows which names it has been shown.

import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../support/tools.mjs';

const REPEATS = 5;
/** A call is not repeated once it and its preparation have taken this long in all. */
const ENOUGH_MS = 1200;

const PATIENCE_MS = 180_000;

async function giveUp() {
  await sleep(PATIENCE_MS, null, { ref: false });
  throw new Error('it never finished');
}

export class Stopwatch {
  /** The median by name, in milliseconds. */
  times = new Map();
  #offered = [];

  constructor(filter) {
    this.filter = filter;
  }

  /** `call` is given what `prepare` gives, and `finish` both that and what `call` gives. Neither is timed. */
  async time(name, call, { prepare, finish } = {}) {
    await this.collect(name, async () => {
      const prepared = await prepare?.();
      const began = performance.now();
      const answer = await call(prepared);
      const took = performance.now() - began;
      await finish?.(prepared, answer);
      return took;
    });
  }

  /** The same for a `sample` that gives its own time. */
  async collect(name, sample, repeats = REPEATS) {
    this.#offered.push(name);
    if (!name.includes(this.filter)) return;
    const [samples, began] = [[], performance.now()];
    try {
      do samples.push(await Promise.race([sample(), giveUp()]));
      while (samples.length < repeats && performance.now() - began < ENOUGH_MS);
    } catch (cause) {
      throw new Error(`${name} failed`, { cause });
    }
    this.times.set(name, median(samples));
  }

  /** Throws unless each has a call of its name, or of its name and a variant after a comma. */
  demand(names) {
    const covered = new Set(this.#offered.map((name) => name.split(',')[0]));
    const missing = names.filter((name) => !covered.has(name));
    if (missing.length > 0) throw new Error(`nothing times these: ${missing.join('; ')}`);
  }
}
