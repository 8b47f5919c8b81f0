// Freezes whatever modules made while they loaded, so that no handler can leave anything behind.

type Freeze = (value: unknown) => void;

export let loading = true;

/** One reader for each variable that outlives loading: at the top of a module, or in a closure. */
const readers: ((freeze: Freeze) => void)[] = [];
const frozen = new WeakSet<object>();

/** Where rules can find a built-in function. Those belong to the page, and are left alone. */
const BUILT_IN_OWNERS = [globalThis, Math, Object, Array, Number, String, JSON, Array.prototype];

export function hold(reader: (freeze: Freeze) => void): void {
  readers.push(reader);
}

/** Ends loading. */
export function seal(): void {
  loading = false;
  for (const reader of readers.splice(0)) {
    try {
      reader(freezeDeeply);
    } catch (error) {
      // A function that returned early never initialised its later variables.
      if (!(error instanceof ReferenceError)) throw error;
    }
  }
}

/** Comes before a write to a closure's variable that was made while modules loaded. */
export function writeLoaded(): void {
  if (!loading) refuseWrite();
}

/** The object of a write to a `#private` field, which freezing does not cover. */
export function writable(owner: object): object {
  if (frozen.has(owner)) refuseWrite();
  return owner;
}

function refuseWrite(): never {
  throw new TypeError('a value made outside a handler cannot change: keep state in a field');
}

function freezeDeeply(root: unknown): void {
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (!isObject(value) || frozen.has(value) || isBuiltIn(value)) continue;
    refuseUnfreezable(value);
    frozen.add(value);
    for (const key of Reflect.ownKeys(value)) {
      // A frozen prototype would stop instances from assigning to any name that it has.
      if (key === 'prototype' && typeof value === 'function') continue;
      const member: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
      if (isObject(member)) pending.push(member);
    }
    if (value instanceof Map || value instanceof Set) {
      value.forEach((item: unknown, key: unknown) => pending.push(item, key));
      for (const name of ['add', 'set', 'delete', 'clear', 'getOrInsert', 'getOrInsertComputed']) {
        if (name in value) Object.defineProperty(value, name, { value: refuseWrite });
      }
    }
    Object.freeze(value);
  }
}

function isObject(value: unknown): value is object {
  return typeof value === 'function' || (typeof value === 'object' && value !== null);
}

function isBuiltIn(value: object): boolean {
  if (typeof value !== 'function') return false;
  const isOwner = (owner: object) =>
    Object.getOwnPropertyDescriptor(owner, value.name)?.value === value;
  return BUILT_IN_OWNERS.some(isOwner);
}

function refuseUnfreezable(value: object): void {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) {
    throw new TypeError(
      'a typed array cannot be frozen: make it inside the handler, or keep Array.from(...) of it',
    );
  }
  const tag: unknown = (value as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
  if (typeof tag === 'string' && (tag === 'Generator' || tag.includes('Iterator'))) {
    throw new TypeError('an iterator remembers its place: make it inside the handler');
  }
}
