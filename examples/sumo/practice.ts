// A ring of one's own, for the time in the queue. Nothing here leaves the page.

import { BALL_START, kick, roll } from './ball';
import { CRATE_START, CratePhysics } from './crate';
import { RADIUS, type Play } from './ring';
import { leanOn, lineUp, move } from './wrestler';

const physics = new CratePhysics(CRATE_START);
let me = lineUp(0);
let ball = BALL_START;

export const practice: Play = {
  step(intent, dt) {
    if (me.fallen === 1) me = lineUp(0);
    move(me, intent, RADIUS.rope, dt);
    physics.step([leanOn(me, physics.state, intent.steer)], dt);
    ball = roll(ball, physics.state, dt);
    ball = kick(me, ball) ?? ball;
  },
  scene: () => ({
    rope: RADIUS.rope,
    wrestlers: [{ body: me, seat: 0, isMe: true, away: false }],
    ball: { ...ball, seat: 0 },
    crate: physics.state,
  }),
};
