// QuickJS builds an object one key at a time, and remembers the layout after each key only while
// some object has it. Without these, every vector would make and drop a layout or two.

const kept: object[] = [];

export function keepLayout(keys: readonly string[], writable: boolean): void {
  const property = { value: 0, enumerable: true, writable, configurable: writable };
  for (let count = 0; count <= keys.length; count++) {
    const object = {};
    for (const key of keys.slice(0, count)) Object.defineProperty(object, key, property);
    kept.push(object);
  }
}
