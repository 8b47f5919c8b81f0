// The map as a view sees it, in metres and radians.

import type { AnyGame, Point } from '../author/declarations';
import type { Vec } from '../author/vec';
import type { Vec3 } from '../author/vec3';

interface Box<P> {
  /** The centre. */
  readonly at: P;
  readonly size: P;
}

interface Ball<P> {
  readonly at: P;
  readonly radius: number;
}

interface FlatOutline {
  readonly points: readonly Vec[];
}

/** It stands upright, from `bottom` to `top`. */
interface DeepOutline {
  readonly points: readonly { readonly x: number; readonly z: number }[];
  readonly bottom: number;
  readonly top: number;
}

interface FlatShapes {
  readonly boxes: readonly (Box<Vec> & { readonly angle: number })[];
  readonly circles: readonly Ball<Vec>[];
  readonly polygons: readonly FlatOutline[];
}

interface DeepShapes {
  /** `rotation` is as a three.js mesh's. */
  readonly boxes: readonly (Box<Vec3> & { readonly rotation: Vec3 })[];
  readonly spheres: readonly Ball<Vec3>[];
  readonly polygons: readonly DeepOutline[];
}

interface Others<P, Shapes, Outline> {
  readonly bounds: { readonly min: P; readonly max: P } | null;
  readonly polylines: readonly (Outline & { readonly radius: number })[];
  readonly zones: { readonly [name: string]: Shapes };
  readonly spots: { readonly [name: string]: readonly P[] };
}

/** All of the game's map but its meshes. A game with no map has an empty one. */
export type ViewMap<G extends AnyGame = AnyGame> =
  Point<G> extends Vec3
    ? DeepShapes & Others<Vec3, DeepShapes, DeepOutline>
    : FlatShapes & Others<Vec, FlatShapes, FlatOutline>;
