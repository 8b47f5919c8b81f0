// Arithmetic on 3D vectors. As in `vec.ts`, and for its reasons, no function here calls another.

/** A point or a direction. Anything with `x`, `y` and `z` will do, such as three.js's `Vector3`. */
export interface Vec3 {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/**
 * Vector arithmetic. No function changes its arguments, and each vector returned is a new object.
 * y is up. A heading is radians about y, and 0 looks along -z.
 */
export const vec3 = {
  /** `a + b`. */
  add(a: Vec3, b: Vec3): Vec3 {
    return { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z };
  },

  /** `a - b`: the way from `b` to `a`. */
  sub(a: Vec3, b: Vec3): Vec3 {
    return { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z };
  },

  /** `v * factor`. */
  scale(v: Vec3, factor: number): Vec3 {
    return { x: v.x * factor, y: v.y * factor, z: v.z * factor };
  },

  /** `a + b * factor`, such as a position after moving at a velocity for a time. */
  addScaled(a: Vec3, b: Vec3, factor: number): Vec3 {
    return { x: a.x + b.x * factor, y: a.y + b.y * factor, z: a.z + b.z * factor };
  },

  /** Positive if `a` and `b` point the same way, zero at right angles. */
  dot(a: Vec3, b: Vec3): number {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  },

  /** The vector at right angles to both: x cross y is z. */
  cross(a: Vec3, b: Vec3): Vec3 {
    return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
  },

  /** How long `v` is. */
  length(v: Vec3): number {
    const { x, y, z } = v;
    return Math.sqrt(x * x + y * y + z * z);
  },

  /** How far apart two points are. */
  distance(a: Vec3, b: Vec3): number {
    const x = a.x - b.x;
    const y = a.y - b.y;
    const z = a.z - b.z;
    return Math.sqrt(x * x + y * y + z * z);
  },

  /** The direction of `v`, with length 1. Zero stays zero. */
  unit(v: Vec3): Vec3 {
    const { x, y, z } = v;
    const length = Math.sqrt(x * x + y * y + z * z);
    return length === 0 ? { x: 0, y: 0, z: 0 } : { x: x / length, y: y / length, z: z / length };
  },

  /** `v`, shortened to `max` if it is longer. */
  limit(v: Vec3, max: number): Vec3 {
    const { x, y, z } = v;
    const length = Math.sqrt(x * x + y * y + z * z);
    if (length <= max) return { x, y, z };
    const factor = max > 0 ? max / length : 0;
    return { x: x * factor, y: y * factor, z: z * factor };
  },

  /** The point a fraction `t` of the way from `a` to `b`. `t` is not clamped. */
  lerp(a: Vec3, b: Vec3, t: number): Vec3 {
    const { x, y, z } = a;
    return { x: x + (b.x - x) * t, y: y + (b.y - y) * t, z: z + (b.z - z) * t };
  },

  /** `from`, moved towards `to` by at most `distance`. It lands exactly on `to`, never past it. */
  towards(from: Vec3, to: Vec3, distance: number): Vec3 {
    const x = to.x - from.x;
    const y = to.y - from.y;
    const z = to.z - from.z;
    const gap = Math.sqrt(x * x + y * y + z * z);
    if (gap <= distance || gap === 0) return { x: to.x, y: to.y, z: to.z };
    const part = distance / gap;
    return { x: from.x + x * part, y: from.y + y * part, z: from.z + z * part };
  },

  /** `v` after it bounces off a surface. `normal` has length 1, as a hit's does. */
  reflect(v: Vec3, normal: Vec3): Vec3 {
    const { x, y, z } = normal;
    const twice = 2 * (v.x * x + v.y * y + v.z * z);
    return { x: v.x - twice * x, y: v.y - twice * y, z: v.z - twice * z };
  },

  /** `v` with y at 0. */
  flat(v: Vec3): Vec3 {
    return { x: v.x, y: 0, z: v.z };
  },

  /** The way that these angles look. A positive pitch looks up. */
  fromAngles(heading: number, pitch: number = 0, length: number = 1): Vec3 {
    const level = Math.cos(pitch) * length;
    return {
      x: 0 - Math.sin(heading) * level,
      y: Math.sin(pitch) * length,
      z: 0 - Math.cos(heading) * level,
    };
  },

  /** The heading that looks along `v`, from -π to π. */
  heading(v: Vec3): number {
    return Math.atan2(0 - v.x, 0 - v.z);
  },

  /** The pitch that looks along `v`, from -π/2 to π/2. */
  pitch(v: Vec3): number {
    const { x, y, z } = v;
    return Math.atan2(y, Math.sqrt(x * x + z * z));
  },

  /** `v`, turned about y. */
  rotate(v: Vec3, heading: number): Vec3 {
    const { x, y, z } = v;
    const cos = Math.cos(heading);
    const sin = Math.sin(heading);
    return { x: x * cos + z * sin, y, z: z * cos - x * sin };
  },
};
