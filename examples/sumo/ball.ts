// How the ball moves. It is rolled by the page of whoever touched it last.

import { vec } from 'tickroom';
import { contactWith } from './crate';
import { RADIUS, STILL, type Body, type Crate, type Wrestler } from './ring';

export const BALL_START: Body = { pos: { x: 0, y: -2.6 }, vel: STILL };
const DRAG = 0.8;
const BOUNCE = 1.7;
const TOP_SPEED = 14;
/** The part of the ball's speed that it gives to a wrestler whom it hits. */
const KNOCK = 0.8;

export function roll(ball: Body, crate: Crate | undefined, dt: number): Body {
  let { pos, vel } = ball;
  vel = vec.length(vel) < 0.05 ? STILL : vec.scale(vel, 1 - DRAG * dt);
  pos = vec.addScaled(pos, vel, dt);

  const contact = crate && contactWith(crate, pos, RADIUS.ball);
  if (contact && contact.gap < 0) {
    const closing = vec.dot(vec.sub(crate.vel, vel), contact.normal);
    pos = vec.addScaled(pos, contact.normal, -contact.gap);
    vel = vec.addScaled(vel, contact.normal, BOUNCE * Math.max(closing, 0));
  }

  const reach = RADIUS.floor - RADIUS.ball;
  if (vec.length(pos) > reach && vec.dot(vel, pos) > 0) vel = vec.reflect(vel, vec.unit(pos));
  return { pos: vec.limit(pos, reach), vel };
}

/** If they meet, knocks the wrestler back and returns the ball as it leaves them. */
export function kick(me: Wrestler, ball: Body): Body | null {
  const reach = RADIUS.wrestler + RADIUS.ball;
  const away = vec.unit(vec.sub(ball.pos, me.pos));
  const closing = vec.dot(vec.sub(me.vel, ball.vel), away);
  if (me.fallen || closing <= 0 || vec.distance(ball.pos, me.pos) > reach) return null;
  me.vel = vec.addScaled(me.vel, away, KNOCK * Math.min(vec.dot(ball.vel, away), 0));
  return {
    pos: vec.addScaled(me.pos, away, reach),
    vel: vec.limit(vec.addScaled(ball.vel, away, BOUNCE * closing), TOP_SPEED),
  };
}
