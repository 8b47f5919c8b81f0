// The field's bounds, which the steps and the rules both need.
import type { Vec } from 'tickroom';

/** The field is a square with one corner at the origin, this many metres a side. */
export const SIDE = 100;

export function keepInside({ x, y }: Vec): Vec {
  return { x: Math.min(Math.max(x, 0), SIDE), y: Math.min(Math.max(y, 0), SIDE) };
}
