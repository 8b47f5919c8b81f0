// What a fighter carries. The steps, the rules and the view all read it from here.

import { vec3, type Vec3 } from 'tickroom';

export const RIFLE = 0;
export const LAUNCHER = 1;
export const BUILDER = 2;

export const WEAPONS = [
  { name: 'Rifle', clip: 24, shotSeconds: 0.13, reloadSeconds: 1.4 },
  { name: 'Rockets', clip: 3, shotSeconds: 0.8, reloadSeconds: 2.2 },
  { name: 'Cover', clip: 2, shotSeconds: 0.4, reloadSeconds: 3 },
];

export const RIFLE_RANGE = 70;
export const ROCKET_SPEED = 26;
export const BLAST_RADIUS = 4;
export const COVER_SIZE = [2.8, 2, 0.25] as const;

/** Above a fighter's `pos`, which is the middle of the body. */
export const EYE_HEIGHT = 0.62;
/** Below it. */
export const FOOT_DEPTH = 0.9;

export function eyeOf({ pos }: { pos: Vec3 }): Vec3 {
  return vec3.add(pos, { x: 0, y: EYE_HEIGHT, z: 0 });
}

/** Where a fighter builds. The step and the view's ghost both ask here, so they agree. */
export function coverSpot(pos: Vec3, heading: number): Vec3 {
  const ahead = { x: 0, y: COVER_SIZE[1] / 2 - FOOT_DEPTH, z: -2.6 };
  return vec3.add(pos, vec3.rotate(ahead, heading));
}
