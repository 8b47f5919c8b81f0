// Freezes the language's own objects, in a VM that rooms share. The checker refuses the plain ways
// to change them, but `table[key][other] = 1` with a player's text as `key` is beyond any checker.
// A page's objects belong to the page, so browsers never call this.

/** Programs assign these names on their own objects, which a frozen prototype would forbid. */
function allowOverriding(prototype: object, keys: readonly PropertyKey[]): void {
  for (const key of keys) {
    const inherited = Object.getOwnPropertyDescriptor(prototype, key);
    if (!inherited?.writable || !inherited.configurable) continue;
    Object.defineProperty(prototype, key, {
      get: () => inherited.value,
      set(this: object, value: unknown): void {
        const own = { value, writable: true, enumerable: true, configurable: true };
        Object.defineProperty(this, key, own);
      },
    });
  }
}

export function harden(): void {
  const unnamed = [
    [].values(),
    new Map().keys(),
    new Set().keys(),
    ''[Symbol.iterator](),
    function* () {},
  ];
  const found = new Set<object>([globalThis, ...unnamed]);
  // A Set's loop also visits what is added meanwhile.
  for (const object of found) {
    const parts = Reflect.ownKeys(object).flatMap((key) =>
      Object.values(Object.getOwnPropertyDescriptor(object, key)!),
    );
    for (const part of [Object.getPrototypeOf(object), ...parts]) {
      if (Object(part) === part) found.add(part);
    }
  }
  for (const object of found) {
    if (object === Object.prototype) allowOverriding(object, Reflect.ownKeys(object));
    else if (object === Error.prototype || object instanceof Error)
      allowOverriding(object, ['name', 'message', 'toString']);
    Object.freeze(object);
  }
}
