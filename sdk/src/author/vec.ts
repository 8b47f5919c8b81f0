// Arithmetic on 2D vectors.
//
// These run in every hot handler, often in an interpreter, where a call costs more than the sums
// it would save. So no function here calls another, and lengths use `Math.sqrt`: every engine
// rounds it the same way, whereas `Math.hypot` needs a call into Tickroom's own.

/** A point or a direction. Anything with `x` and `y` will do, such as a step's input. */
export interface Vec {
  readonly x: number;
  readonly y: number;
}

/**
 * Vector arithmetic. No function changes its arguments, and each vector returned is a new object.
 * Angles are radians, from +x towards +y.
 */
export const vec = {
  /** `a + b`. */
  add(a: Vec, b: Vec): Vec {
    return { x: a.x + b.x, y: a.y + b.y };
  },

  /** `a - b`: the way from `b` to `a`. */
  sub(a: Vec, b: Vec): Vec {
    return { x: a.x - b.x, y: a.y - b.y };
  },

  /** `v * factor`. */
  scale(v: Vec, factor: number): Vec {
    return { x: v.x * factor, y: v.y * factor };
  },

  /** `a + b * factor`, such as a position after moving at a velocity for a time. */
  addScaled(a: Vec, b: Vec, factor: number): Vec {
    return { x: a.x + b.x * factor, y: a.y + b.y * factor };
  },

  /** Positive if `a` and `b` point the same way, zero at right angles. */
  dot(a: Vec, b: Vec): number {
    return a.x * b.x + a.y * b.y;
  },

  /** Positive if the short turn from `a` to `b` increases the angle, zero if they are parallel. */
  cross(a: Vec, b: Vec): number {
    return a.x * b.y - a.y * b.x;
  },

  /** How long `v` is. */
  length(v: Vec): number {
    const { x, y } = v;
    return Math.sqrt(x * x + y * y);
  },

  /** How far apart two points are. */
  distance(a: Vec, b: Vec): number {
    const x = a.x - b.x;
    const y = a.y - b.y;
    return Math.sqrt(x * x + y * y);
  },

  /** The direction of `v`, with length 1. Zero stays zero. */
  unit(v: Vec): Vec {
    const { x, y } = v;
    const length = Math.sqrt(x * x + y * y);
    return length === 0 ? { x: 0, y: 0 } : { x: x / length, y: y / length };
  },

  /** `v`, shortened to `max` if it is longer. Keeps a diagonal from being faster than a straight. */
  limit(v: Vec, max: number): Vec {
    const { x, y } = v;
    const length = Math.sqrt(x * x + y * y);
    if (length <= max) return { x, y };
    const factor = max > 0 ? max / length : 0;
    return { x: x * factor, y: y * factor };
  },

  /** The point a fraction `t` of the way from `a` to `b`. `t` is not clamped. */
  lerp(a: Vec, b: Vec, t: number): Vec {
    const { x, y } = a;
    return { x: x + (b.x - x) * t, y: y + (b.y - y) * t };
  },

  /** `from`, moved towards `to` by at most `distance`. It lands exactly on `to`, never past it. */
  towards(from: Vec, to: Vec, distance: number): Vec {
    const x = to.x - from.x;
    const y = to.y - from.y;
    const gap = Math.sqrt(x * x + y * y);
    if (gap <= distance || gap === 0) return { x: to.x, y: to.y };
    return { x: from.x + (x / gap) * distance, y: from.y + (y / gap) * distance };
  },

  /** The angle of `v`, from -π to π. */
  angle(v: Vec): number {
    return Math.atan2(v.y, v.x);
  },

  /** The vector that points at `angle`. */
  fromAngle(angle: number, length: number = 1): Vec {
    return { x: Math.cos(angle) * length, y: Math.sin(angle) * length };
  },

  /** `v`, turned by `angle`. */
  rotate(v: Vec, angle: number): Vec {
    const { x, y } = v;
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    return { x: x * cos - y * sin, y: x * sin + y * cos };
  },

  /** `v`, turned by exactly a quarter: +x becomes +y. */
  perpendicular(v: Vec): Vec {
    return { x: -v.y, y: v.x };
  },

  /** `v` after it bounces off a surface. `normal` has length 1, as a hit's does. */
  reflect(v: Vec, normal: Vec): Vec {
    const { x, y } = normal;
    const twice = 2 * (v.x * x + v.y * y);
    return { x: v.x - twice * x, y: v.y - twice * y };
  },
};
