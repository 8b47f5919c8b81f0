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
function spinOf(value: Plain): number[] | undefined {
  const parts = (Array.isArray(value) ? value : [value.x, value.y, value.z, value.w]) as number[];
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
  const members = Object.entries(tree).map(([key, member]) => [key, change(member as never, key)]);
  return Object.fromEntries(members);
}

function stepsPer(shape: number, stepsPerUnit: number): number {
  return shape === SPIN ? SPIN_STEPS : shape === ANGLE ? ANGLE_STEPS : stepsPerUnit;
}

/** Copies a state, and takes it apart. It throws a `TypeError` that names what cannot be sent. */
export function takeApart(state: Plain, coding: Coding): Shaped & { readonly leaves: Leaf[] } {
  const leaves: Leaf[] = [];
  const path = ['state'];
  const refuse = (why: string): never => {
    throw new TypeError(`\`${path.join('.')}\` ${why}`);
  };

  const leaf = (value: unknown, shape: number): [Shape, unknown] => {
    const steps =
      shape === EXACT ? NaN : Math.round((value as number) * stepsPer(shape, coding.stepsPerUnit));
    leaves.push(Math.abs(steps) <= MOST_STEPS ? steps : JSON.stringify(value));
    return [shape, value];
  };

  const walk = (given: unknown, numbers: number): [Shape, unknown] => {
    if (typeof given === 'number') {
      return Number.isFinite(given) ? leaf(given, numbers) : refuse(`is ${given}`);
    }
    if (typeof given === 'string' || typeof given === 'boolean') return leaf(given, EXACT);
    if (given === null || given === undefined) return leaf(null, EXACT);
    if (!isTree(given) || given instanceof Map || given instanceof Set) {
      return refuse('cannot be sent: use plain objects, arrays, numbers, strings and booleans');
    }
    if (path.length > DEEPEST) return refuse('is nested too deeply, or contains itself');
    // Such as a `Date` or a `DOMPoint`, which keep their values to themselves.
    if (typeof given.toJSON === 'function' && Object.keys(given).length === 0) {
      return walk(given.toJSON(), numbers);
    }

    const tree = (ArrayBuffer.isView(given) ? [...(given as never as number[])] : given) as Plain;
    const isData = ([, member]: [string, unknown]): boolean =>
      member !== undefined && typeof member !== 'function';
    const members = Array.isArray(tree)
      ? [...tree]
      : Object.fromEntries(Object.entries(tree).filter(isData));
    // A plain object with further keys, such as a rectangle's `h`, is something else.
    const isAlone = Object.keys(members).length === 4 || tree.constructor !== Object;
    const spin = numbers === NUMBER && isAlone ? spinOf(tree) : undefined;
    const parts = spin
      ? likeSpin(
          tree,
          spin.map((part) => leaf(part, SPIN)),
        )
      : mapTree(members, (member, key) => {
          path.push(key);
          const named = coding.discrete.includes(key)
            ? EXACT
            : coding.angles.includes(key)
              ? ANGLE
              : numbers;
          const part = walk(member, named);
          path.pop();
          return part;
        });
    return [
      mapTree<Shape>(parts, ([shape]: [Shape]) => shape),
      mapTree(parts, ([, value]: unknown[]) => value),
    ];
  };

  const [shape, value] = walk(state, NUMBER);
  return { shape, value: value as Plain, leaves };
}

/** A shape carries its precision, since a stored state outlives the build that set that. */
export function shapeText({ shape }: Shaped, { stepsPerUnit }: Coding): string {
  return JSON.stringify([stepsPerUnit, shape]);
}

/** Undefined if it is no state at all, since any peer can send anything. */
export function putTogether(text: string, leaves: readonly Leaf[]): Shaped | undefined {
  const sound = (_: string, part: unknown): unknown =>
    isTree(part) || typeof part === 'number' ? part : EXACT;
  try {
    const [stepsPerUnit, whole] = JSON.parse(text, sound) as [number, Shape];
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
