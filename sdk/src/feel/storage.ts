// Storage of a pane's own. Frames share their tab's, which would make every pane the same guest,
// with whatever name and settings the game has saved.

export function separateStorage(view: Window, player: number): void {
  for (const name of ['localStorage', 'sessionStorage'] as const) {
    const value = partOf(window[name], `tickroom-player-${player}:`);
    Object.defineProperty(view, name, { value, configurable: true });
  }
}

/** The items of `whole` whose keys start with `prefix`. */
function partOf(whole: Storage, prefix: string): Storage {
  const keys = (): string[] =>
    Object.keys(whole)
      .filter((key) => key.startsWith(prefix))
      .map((key) => key.slice(prefix.length));
  const part: Storage = {
    get length() {
      return keys().length;
    },
    key: (index) => keys()[index] ?? null,
    getItem: (key) => whole.getItem(prefix + key),
    setItem: (key, value) => whole.setItem(prefix + key, value),
    removeItem: (key) => whole.removeItem(prefix + key),
    clear: () => keys().forEach(part.removeItem),
  };

  // Items are also properties, as in `localStorage.name = 'Ada'`.
  const item = (key: string | symbol): string | undefined =>
    typeof key === 'string' ? (part.getItem(key) ?? undefined) : undefined;
  return new Proxy(part, {
    get: (_, key) => (key in part ? Reflect.get(part, key) : item(key)),
    has: (_, key) => key in part || item(key) !== undefined,
    set: (_, key, value) => Reflect.set(whole, prefix + String(key), value),
    deleteProperty: (_, key) => Reflect.deleteProperty(whole, prefix + String(key)),
    ownKeys: keys,
    getOwnPropertyDescriptor: (_, key) =>
      Reflect.getOwnPropertyDescriptor(whole, prefix + String(key)),
  });
}
