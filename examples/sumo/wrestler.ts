// How a wrestler moves. Each page moves only its own, against the others as it sees them.

import { vec, type Vec } from 'tickroom';
import { contactWith } from './crate';
import { RADIUS, STILL, type Crate, type Intent, type Push, type Wrestler } from './ring';

export const DASH = { speed: 12, seconds: 0.25, cooldown: 1.4, shove: 10, strength: 4 };
const ACCELERATION = 22;
const DRAG = 5;
/** Bellies are springs, which hides that the two pages disagree on how far they overlap. */
const BELLY = 110;

export function lineUp(seat: number): Wrestler {
  const angle = seat % 2 ? Math.PI : 0;
  return {
    pos: vec.fromAngle(angle, -2.4),
    vel: STILL,
    angle,
    sinceDash: DASH.cooldown,
    fallen: 0,
  };
}

export function isDashing(wrestler: Wrestler): boolean {
  return wrestler.sinceDash < DASH.seconds;
}

export function move(me: Wrestler, { steer, dash }: Intent, rope: number, dt: number): void {
  me.sinceDash = Math.min(me.sinceDash + dt, DASH.cooldown);
  if (me.fallen || vec.length(me.pos) > rope) {
    me.fallen = Math.min(me.fallen + dt, 1);
    me.vel = vec.scale(me.vel, 1 - 2 * DRAG * dt);
  } else {
    if (vec.length(steer) > 0.1) me.angle = vec.angle(steer);
    if (dash && me.sinceDash === DASH.cooldown) {
      me.sinceDash = 0;
      me.vel = vec.fromAngle(me.angle, DASH.speed);
    }
    me.vel = vec.addScaled(vec.scale(me.vel, 1 - DRAG * dt), steer, ACCELERATION * dt);
  }
  me.pos = vec.addScaled(me.pos, me.vel, dt);
}

/** Returns the shove that the rival is to be told of, if a dash has struck them. */
export function grapple(me: Wrestler, rival: Wrestler, dt: number): Vec | null {
  const overlap = 2 * RADIUS.wrestler - vec.distance(me.pos, rival.pos);
  if (overlap <= 0 || me.fallen || rival.fallen) return null;
  const toRival = vec.unit(vec.sub(rival.pos, me.pos));
  me.vel = vec.addScaled(me.vel, toRival, -BELLY * overlap * dt);
  if (!isDashing(me) || vec.dot(me.vel, toRival) <= 0) return null;
  me.sinceDash = DASH.seconds;
  me.vel = STILL;
  return vec.scale(toRival, DASH.shove);
}

/** The crate is solid, and carries along whoever is in its way. Returns how it is being pushed. */
export function leanOn(me: Wrestler, crate: Crate, steer: Vec): Push | null {
  const { at, normal, gap } = contactWith(crate, me.pos, RADIUS.wrestler);
  if (gap > 0.1 || me.fallen) return null;
  if (gap < 0) {
    const closing = vec.dot(vec.sub(crate.vel, me.vel), normal);
    me.pos = vec.addScaled(me.pos, normal, -gap);
    me.vel = vec.addScaled(me.vel, normal, Math.max(closing, 0));
  }
  const force = isDashing(me) ? vec.fromAngle(me.angle, DASH.strength) : steer;
  return vec.dot(force, normal) < 0 ? { at, force } : null;
}
