// Counts a handler's work and call depth. The compiler inlines the arithmetic on `units` and `depth`
// into metered code; bundling makes them plain variables, so that code may assign to them.

/** What all of a game's modules together may spend while they load. */
const LOAD_UNITS = 20_000_000;

/** Negative once the handler is stopped, so that no metered function can start after a stop. */
export let units = LOAD_UNITS;

/** How many more calls may nest. The limit is well inside the stack of every JavaScript engine. */
const MAX_DEPTH = 500;
export let depth = MAX_DEPTH;

/**
 * What the runtime's own work costs, since it is not metered. These keep the ordinary ways to spend
 * a handler's units well within the VM's time limit; `crates/sim/tests/rules/costs.rs` times them.
 */
export const COST = {
  /** Starting a stream to or from the engine, and each number in it. */
  stream: 20,
  streamed: 8,
  /** Reaching a field, item or entry through a live object. */
  access: 20,
  /** Changing a list's length. */
  container: 50,
  /** Each entity that a search returns. */
  found: 2,
  /** Each key that is listed. */
  key: 3,
  /** An error's stack trace is taken when it is made, and paid for when it is caught. */
  caught: 300,
  logged: 40,
} as const;

export let stopped = false;

/** What was left when `halt` stopped the handler, or -1 when the budget did. */
let unspent = -1;

/** The tick of the running handler. */
export let tick = 0;

export function begin(budget: number, now: number): void {
  tick = now;
  units = budget;
  depth = MAX_DEPTH;
  stopped = false;
}

export function left(): number {
  return stopped ? unspent : units;
}

export function halted(): boolean {
  return stopped;
}

/** While this is true, the runtime's own work is not charged. */
export let waiving = false;

export function waive(on: boolean): void {
  waiving = on;
}

export function charge(cost: number): void {
  if (!waiving && (units -= cost) < 0) exhausted();
}

/** Stops the handler without spending its budget. */
export function halt(): never {
  stop(units);
  throw new Error('the handler was stopped');
}

/** Stops the handler because its budget is spent. */
export function exhausted(): never {
  forfeit();
  throw new RangeError(
    'out of work units: end the loop sooner, or spread the work over ticks with world.unitsLeft',
  );
}

/** Marks the handler as stopped with its whole budget spent. The caller throws. */
export function forfeit(): void {
  stop(-1);
}

function stop(remaining: number): void {
  if (!stopped) unspent = remaining;
  stopped = true;
  units = -1;
}

/** Called with `depth` already taken below zero, by a function that will not give it back. */
export function tooDeep(levels = 1): never {
  depth += levels;
  throw new RangeError(`calls nest over ${MAX_DEPTH} deep: use a loop and a list, not recursion`);
}

/** Runs a built-in that puts frames of its own between two calls of metered code. */
export function nested<T>(levels: number, run: () => T): T {
  if ((depth -= levels) < 0) tooDeep(levels);
  try {
    return run();
  } finally {
    depth += levels;
  }
}

/** A generator takes up a level of depth only while it runs. */
export interface GeneratorFrame {
  running: boolean;
}

export function resume<T>(frame: GeneratorFrame, sent: T): T {
  if (--depth < 0) tooDeep();
  frame.running = true;
  return sent;
}

export function suspend<T>(frame: GeneratorFrame, yielded: T): T {
  if (frame.running) depth++;
  frame.running = false;
  return yielded;
}

/** The operand of `yield*`. Each item passes through every delegating generator, at a cost. */
export function delegate(iterable: Iterable<unknown>): Iterable<unknown> {
  const inner = iterable[Symbol.iterator]();
  const forward = (method: Iterator<unknown>['return']) =>
    method &&
    ((sent: unknown) => {
      charge(2);
      return nested(2, () => method.call(inner, sent));
    });
  const outer = {
    next: forward(inner.next as Iterator<unknown>['return']),
    return: forward(inner.return),
    throw: forward(inner.throw),
  };
  return { [Symbol.iterator]: () => outer as Iterator<unknown> };
}
