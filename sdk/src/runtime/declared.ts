// Calls a function in a game's declarations, with JSON in and out. Only the host's script has this.

import { begin, exhausted, halted } from './meter';

/** A result leaves the VM's memory limit behind, and shared parts can make it far larger. */
const MAX_RESULT_LENGTH = 1 << 20;

/** `request` is the JSON of a key path and a list of arguments. */
export function callDeclared(declarations: unknown, request: string, budget: number): string {
  const [path, args] = JSON.parse(request) as [string[], unknown[]];
  const name = path.join('.');
  begin(budget, 0);
  const declared = path.reduce(member, declarations);
  if (typeof declared !== 'function') throw new TypeError(`${name} is not a function`);
  const json = plainJson(name, declared(...args));
  if (halted()) exhausted();
  return json;
}

function member(node: unknown, key: string): unknown {
  if (node instanceof Map) return node.get(key);
  const isOwn = typeof node === 'object' && node !== null && Object.hasOwn(node, key);
  return isOwn ? (node as Record<string, unknown>)[key] : undefined;
}

/** Refuses what JSON would empty or change. A member that is `undefined` is simply absent. */
function plainJson(name: string, result: unknown): string {
  if (result === undefined) throw new TypeError(`${name} returned undefined: return a value`);
  let length = 0;
  return JSON.stringify(result, function (this: Record<string, unknown>, key, value: unknown) {
    const inList = Array.isArray(this);
    if (value === undefined && !inList && this[key] === undefined) return value;
    const flaw = flawOf(value) ?? (value === this[key] ? undefined : 'an object with toJSON');
    if (flaw) {
      const place = key && ` at \`${key}\``;
      throw new TypeError(`${name} returned ${flaw}${place}, which is not plain JSON`);
    }
    length += 1 + (inList ? 0 : key.length) + (typeof value === 'string' ? value.length : 0);
    if (length > MAX_RESULT_LENGTH) throw new RangeError(`${name} returned more than 1 MiB`);
    return value;
  });
}

function flawOf(value: unknown): string | undefined {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value !== 'object') return value === undefined ? 'undefined' : `a ${typeof value}`;
  const prototype: unknown = Object.getPrototypeOf(value);
  const isPlain = Array.isArray(value) || prototype === Object.prototype || prototype === null;
  return isPlain ? undefined : 'a Map, a Set or an instance of a class';
}
