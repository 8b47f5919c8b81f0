// What `route` and `flow` take and return. `P` is the game's type of point.

import type { Vec } from './vec';

/** How to look for a way. `K` is the game's solid kinds. */
export interface WayOptions<K> {
  /** Solid kinds to take no notice of, such as doors that will be opened or broken. */
  readonly through?: K | readonly K[];
  /**
   * The spacing of the search in metres, from 0.125 to 64. A wider one reaches further, and a
   * narrower one finds tighter gaps. The default is the body's width, and at least 0.5.
   */
  readonly cell?: number;
}

/** One body's way to a place. */
export interface Route<P = Vec> {
  /** Where to take the body's centre, in order. There is at least one, and the start is not listed. */
  readonly points: readonly [P, ...P[]];
  /** Metres along all of them. */
  readonly distance: number;
  /** False if no way was found. The points then lead as near as the search came. */
  readonly reaches: boolean;
}

/** Which way a body should go now. */
export interface Flow<P = Vec> {
  /** Has length 1, or 0 at the goal. In 3D it is level. */
  readonly direction: P;
  /** About how many metres are left to walk. */
  readonly distance: number;
  /** False if no way was found. The other two then go straight to the nearest goal. */
  readonly reaches: boolean;
}
