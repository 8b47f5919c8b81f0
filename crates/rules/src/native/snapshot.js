// Describes all that a game's handlers can reach once its modules have loaded. `snapshot.rs` reads
// the result, and `probe.rs` has made every function say what it closes over when it is asked.

// oxlint-disable-next-line no-unused-vars -- `probe.rs` adds the call.
function snapshotOf({ program, native }, link) {
  let shapes;
  return {
    run() {},
    harden() {},
    start(given) {
      // Rules read only the map's spots, and the rest of it may be huge.
      shapes = { ...given, map: { spots: given.map.spots } };
      program.start(shapes);
    },
    describe: () => JSON.stringify(walk(native())),
  };

  function walk({ roots, intrinsics, substitutes }) {
    const names = new Map(Object.entries(intrinsics).map(([name, value]) => [value, name]));
    const stands = new Map(substitutes);
    const ids = new Map();
    const { propertyIsEnumerable } = Object.prototype;

    function encode(value) {
      if (value === undefined) return 'u';
      if (value === null) return '0';
      if (typeof value === 'boolean') return value ? 't' : 'f';
      if (typeof value === 'number') return Object.is(value, -0) ? 'n-0' : `n${value}`;
      if (typeof value === 'string') return value.isWellFormed() ? `s${value}` : '?';
      if (Object(value) !== value) return '?';
      if (!ids.has(value)) ids.set(value, ids.size);
      return `#${ids.get(value)}`;
    }

    function members(object, skipped = []) {
      const keys = Object.getOwnPropertyNames(object).filter((key) => !skipped.includes(key));
      return keys.map((key) => {
        const { value, get, set, enumerable } = Object.getOwnPropertyDescriptor(object, key);
        const accessors = get || set ? [encode(get), encode(set)] : null;
        return { key: key.toWellFormed(), value: encode(value), accessors, enumerable };
      });
    }

    function describeFunction(original) {
      const code = stands.get(original) ?? original;
      const [, index, ...readers] = names.has(code) ? [] : ask(code);
      const skipped = ['length', 'name', 'prototype', '$$probe'];
      const own = members(original, skipped);
      // Only a class's prototype matters, and only a class has this method.
      if (Object.hasOwn(code, '$$probe'))
        own.push({ key: 'prototype', value: encode(code.prototype) });
      const items = readers.map((reader) => attempt(() => encode(reader())) ?? '?');
      return {
        sort: 'function',
        name: names.get(code) ?? `${code.name}`,
        isIntrinsic: names.has(code),
        index,
        items,
        members: own,
      };
    }

    function describe(value) {
      if (value === link.io) return { sort: 'io' };
      if (typeof value === 'function') return describeFunction(value);
      const parent = Object.getPrototypeOf(value);
      if (Array.isArray(value)) {
        const isPlain = parent === Array.prototype && Object.keys(value).length === value.length;
        const lists = value.length > 0 && value.every((item) => isShape.has(item));
        return isPlain
          ? { sort: 'array', items: value.map(encode), unrolls: lists || value.length === 0 }
          : { sort: 'other' };
      }
      if (parent === Map.prototype || parent === Set.prototype) {
        const { prototype } = parent === Map.prototype ? roots.Map : roots.Set;
        const order = [...value.keys()];
        const table = { $$order: order, $$items: [...value.values()], $$size: value.size };
        const $$present = order.map(() => true);
        return describe({ __proto__: prototype, ...table, $$present, $$isFixed: true });
      }
      if (
        value instanceof Map ||
        value instanceof Set ||
        value instanceof Error ||
        value instanceof String
      )
        return { sort: 'other' };
      return {
        sort: 'object',
        parent: parent === Object.prototype ? 'u' : encode(parent),
        members: members(
          value,
          propertyIsEnumerable.call(value, 'constructor') ? [] : ['constructor'],
        ),
        isStrict: attempt(() => [value.$$absent]) === undefined,
      };
    }

    const isShape = new Set();
    const noteShapes = (part) => {
      if (Object(part) !== part) return;
      if ('word' in part && 'type' in part) isShape.add(part);
      Object.values(part).forEach(noteShapes);
    };
    noteShapes([shapes.kinds, shapes.input, shapes.events, shapes.commands, shapes.effects]);

    encode(roots);
    // A Map's loop also visits what is added meanwhile.
    return Array.from(ids.keys(), describe);
  }

  /** `[link, index, ...readers]`, or nothing for a function that has no source of its own. */
  function ask(code) {
    if (Object.hasOwn(code, '$$probe')) return code.$$probe();
    // A bound function would answer for its target.
    if (`${code.name}`.startsWith('bound ')) return [];
    // Parameters are taken apart before the body runs, so each argument is anything at all.
    const anything = new Proxy(
      {},
      {
        get: (_, key) => (key === Symbol.iterator ? () => many.values() : anything),
      },
    );
    const many = Array(16).fill(anything);
    link.isAsking = true;
    const answer = attempt(() => code(...many));
    link.isAsking = false;
    return answer?.[0] === link ? answer : [];
  }

  function attempt(work) {
    try {
      return work();
    } catch {
      return undefined;
    }
  }
}
