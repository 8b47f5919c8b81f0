// Names and plain values, on their way out and in.

export function nameOf(what: string, name: unknown): string {
  if (typeof name === 'string' && name !== '') return name;
  throw new TypeError(`${what} must be a string that is not empty`);
}

/** Empty for undefined. */
export function toJson(value: unknown): string {
  return JSON.stringify(value) ?? '';
}

/** Undefined if it is not JSON, since any peer can send anything. */
export function fromJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
