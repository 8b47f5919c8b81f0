// A state as a shape and its leaves, which is how it travels, and blending two of them.

/** What stands in a shape for each leaf. */
const NUMBER = 0;
const EXACT = 1;
const ANGLE = 2;
const SPIN = 3;

const ANGLE_STEPS = 2048 / Math.PI;
const SPIN_STEPS = 4096;
const MOST_STEPS = 2 ** 31 - 1;
const DEEPEST = 32;
const MOST_SHAPES = 256;
const AXES = ['x', 'y', 'z', 'w'];

export type Plain = Record<string, unknown>;
type Shape = number | readonly Shape[] | { readonly [key: string]: Shape };

/** Steps of the leaf's precision, or JSON. */
export type Leaf = number | string;

export interface Shaped {
  readonly shape: Shape;
  readonly value: Plain;
}

export interface Coding {
  readonly stepsPerUnit: number;
  readonly discrete: readonly string[];
  readonly angles: readonly string[];
}

function isTree(value: unknown): value is Plain {
  return typeof value === 'object' && value !== null;
}

/** The components of four numbers whose length is 1, as an array or as `x`, `y`, `z` and `w`. */
function spinOf(value: object): number[] | undefined {
  const { x, y, z, w } = value as Record<string, number>;
  const parts: number[] = Array.isArray(value) ? value : [x, y, z, w];
  const isFour = parts.length === 4 && parts.every((part) => typeof part === 'number');
  return isFour && Math.abs(Math.hypot(...parts) - 1) < 0.01 ? parts : undefined;
}

function likeSpin<T>(model: object, [x, y, z, w]: T[]): T[] | Record<string, T> {
  return Array.isArray(model) ? [x, y, z, w] : { x, y, z, w };
}

function mapTree<T>(
  tree: object,
  change: (member: never, key: string) => T,
): T[] | Record<string, T> {
  if (Array.isArray(tree)) return tree.map((member, at) => change(member as never, `${at}`));
  const changed: Record<string, T> = {};
  for (const key in tree) if (key !== '__proto__') changed[key] = change((tree as never)[key], key);
  return changed;
}

function stepsPer(shape: number, stepsPerUnit: number): number {
  return shape === SPIN ? SPIN_STEPS : shape === ANGLE ? ANGLE_STEPS : stepsPerUnit;
}

/** The last few shapes that were read. A game has only a handful, and every state names one. */
const shapes = new Map<string, readonly [stepsPerUnit: number, shape: Shape]>();

function readShape(text: string): readonly [number, Shape] {
  if (!shapes.has(text)) {
    if (shapes.size >= MOST_SHAPES) shapes.clear();
    const sound = (_: string, part: unknown): unknown =>
      isTree(part) || typeof part === 'number' ? part : EXACT;
    shapes.set(text, JSON.parse(text, sound));
  }
  return shapes.get(text)!;
}

/** A copy of a state, taken apart in one pass, since a page may set a thousand in each frame. */
export class Parts implements Shaped {
  readonly value: Plain;
  readonly leaves: Leaf[] = [];
  /** The shape as it travels. It carries its precision, as a stored state outlives any build. */
  text: string;

  readonly #coding: Coding;
  readonly #path: (string | number)[] = ['state'];

  /** Throws a `TypeError` that names what cannot be sent. */
  constructor(state: Plain, coding: Coding) {
    this.#coding = coding;
    this.text = `[${coding.stepsPerUnit},`;
    this.value = this.#copy(state, NUMBER) as Plain;
    this.text += ']';
  }

  get shape(): Shape {
    return readShape(this.text)[1];
  }

  /** `numbers` is what a number stands as here. */
  #copy(given: unknown, numbers: number): unknown {
    if (typeof given === 'number') {
      return Number.isFinite(given) ? this.#leaf(given, numbers) : this.#refuse(`is ${given}`);
    }
    if (typeof given === 'string' || typeof given === 'boolean') return this.#leaf(given, EXACT);
    if (given === null || given === undefined) return this.#leaf(null, EXACT);
    if (!isTree(given) || given instanceof Map || given instanceof Set) {
      this.#refuse('cannot be sent: use plain objects, arrays, numbers, strings and booleans');
    }
    if (this.#path.length > DEEPEST) this.#refuse('is nested too deeply, or contains itself');
    if (Array.isArray(given) || ArrayBuffer.isView(given)) {
      const items = [...(given as unknown[])];
      return this.#copyItems(items, numbers === NUMBER && spinOf(items) ? SPIN : numbers);
    }
    const keys = Object.keys(given);
    // Such as a `Date` or a `DOMPoint`, which keep their values to themselves.
    if (keys.length === 0 && typeof given.toJSON === 'function')
      return this.#copy(given.toJSON(), numbers);
    // A plain object with further keys, such as a rectangle's `h`, is no quaternion.
    const maySpin = numbers === NUMBER && (keys.length === 4 || given.constructor !== Object);
    return maySpin && spinOf(given)
      ? this.#copyMembers(given, AXES, SPIN)
      : this.#copyMembers(given, keys, numbers);
  }

  #copyItems(items: unknown[], numbers: number): unknown[] {
    this.text += '[';
    for (let at = 0; at < items.length; at++) {
      if (at > 0) this.text += ',';
      items[at] = this.#copyAt(at, items[at], numbers);
    }
    this.text += ']';
    return items;
  }

  #copyMembers(given: Plain, keys: readonly string[], numbers: number): Plain {
    const { discrete, angles } = this.#coding;
    const copy: Plain = {};
    let comma = '';
    this.text += '{';
    for (const key of keys) {
      const member = given[key];
      if (member === undefined || typeof member === 'function' || key === '__proto__') continue;
      this.text += `${comma}${JSON.stringify(key)}:`;
      comma = ',';
      const named = discrete.includes(key) ? EXACT : angles.includes(key) ? ANGLE : numbers;
      copy[key] = this.#copyAt(key, member, numbers === SPIN ? SPIN : named);
    }
    this.text += '}';
    return copy;
  }

  #copyAt(key: string | number, member: unknown, numbers: number): unknown {
    this.#path.push(key);
    const copy = this.#copy(member, numbers);
    this.#path.pop();
    return copy;
  }

  #leaf(value: unknown, shape: number): unknown {
    const scale = stepsPer(shape, this.#coding.stepsPerUnit);
    const steps = shape === EXACT ? NaN : Math.round((value as number) * scale);
    this.leaves.push(Math.abs(steps) <= MOST_STEPS ? steps : JSON.stringify(value));
    this.text += shape;
    return value;
  }

  #refuse(why: string): never {
    throw new TypeError(`\`${this.#path.join('.')}\` ${why}`);
  }
}

/** Undefined if it is no state at all, since any peer can send anything. */
export function putTogether(text: string, leaves: readonly Leaf[]): Shaped | undefined {
  try {
    const [stepsPerUnit, whole] = readShape(text);
    let at = 0;
    const build = (shape: Shape): unknown => {
      if (typeof shape !== 'number') return mapTree(shape, build);
      const leaf = leaves[at++];
      return typeof leaf === 'number' ? leaf / stepsPer(shape, stepsPerUnit) : JSON.parse(leaf);
    };
    return isTree(whole) && stepsPerUnit > 0
      ? { shape: whole, value: build(whole) as Plain }
      : undefined;
  } catch {
    return undefined;
  }
}

/** `from`, with its numbers moved `part` of the way to those that `to` has in the same places. */
export function blend(from: Shaped, to: Plain, part: number): Shaped {
  return { shape: from.shape, value: mix(from.shape, from.value, to, part) as Plain };
}

function mix(shape: Shape, from: unknown, to: unknown, part: number): unknown {
  if (typeof shape === 'number') {
    if (shape === EXACT || typeof from !== 'number' || typeof to !== 'number') return from;
    const way = to - from;
    return from + part * (shape === ANGLE ? Math.atan2(Math.sin(way), Math.cos(way)) : way);
  }
  const own = from as Plain;
  // In a list that has grown or shrunk, the same place may hold something else.
  if (!isTree(to) || (Array.isArray(own) && own.length !== to.length)) return from;
  const [start, end] = Object.values(shape)[0] === SPIN ? [spinOf(own), spinOf(to)] : [];
  if (start && end) return likeSpin(own, slerp(start, end, part));
  return mapTree(shape, (member: Shape, key) => mix(member, own[key], to[key], part));
}

function slerp(from: number[], to: number[], part: number): number[] {
  const dot = from.reduce((sum, component, at) => sum + component * to[at], 0);
  const angle = Math.acos(Math.min(Math.abs(dot), 1));
  const [stay, go] =
    angle < 1e-3 ? [1 - part, part] : [Math.sin((1 - part) * angle), Math.sin(part * angle)];
  // A quaternion and its negative are one rotation, and the nearer of the two is the short way.
  const mixed = from.map((component, at) => component * stay + to[at] * go * (dot < 0 ? -1 : 1));
  const length = Math.hypot(...mixed);
  return mixed.map((component) => component / length);
}
