// Everything that crosses the network. There are three sorts of thing, each with its own writer:
// a wrestler is moved by their page, the ball by whoever touched it last, and the crate by the host.

import { vec } from 'tickroom';
import type { MatchSession, RelayRoom } from 'tickroom/client';
import { BALL_START, kick, roll } from './ball';
import { CRATE_START, CratePhysics } from './crate';
import { RADIUS, STILL } from './ring';
import type { Intent, Play, Push, Scene, Sumo } from './ring';
import { DASH, grapple, leanOn, lineUp, move } from './wrestler';

/** The rope closes in for this long before the time is up, so that few bouts are drawn. */
export const CLOSING_SECONDS = 25;
const SMALLEST_ROPE = 1.5;

export function joinRing(room: RelayRoom<Sumo>, session: MatchSession<Sumo>): Play {
  // A page that is reloaded finds its wrestler where it left them.
  const me = { ...lineUp(room.me.seat), round: -1, ...room.me.stateRaw };
  let rope = RADIUS.rope;
  let push: Push | null = null;

  const crate = () => room.objects.get('crate')?.state;

  room.on('shove', (shove) => (me.vel = vec.add(me.vel, vec.limit(shove, DASH.shove))));
  hostCrate(room, session);

  function step(intent: Intent, dt: number): void {
    const { status, round, secondsLeft } = session;
    if (me.round !== round || (status === 'waiting' && me.fallen === 1)) {
      Object.assign(me, lineUp(room.me.seat), { round });
      room.me.set(me, { teleport: true });
    }
    if (status === 'waiting' || status === 'countdown') rope = RADIUS.rope;
    if (status === 'playing') rope = ropeAt(secondsLeft!);
    if (status === 'countdown') intent = { steer: STILL, dash: false };

    move(me, intent, status === 'over' ? RADIUS.floor : rope, dt);
    if (me.fallen) session.eliminated();
    meetRivals(dt);
    meetCrate(intent);
    meetBall(dt);
    room.me.set(me);
  }

  /** The attacker's page says what a dash has hit, so it hits what its player saw. */
  function meetRivals(dt: number): void {
    for (const rival of room.players) {
      const shove = !rival.isMe && rival.state && grapple(me, rival.state, dt);
      if (shove) room.send('shove', shove, rival);
    }
  }

  function meetCrate({ steer }: Intent): void {
    const [seen, wasPushing] = [crate(), push !== null];
    push = seen ? leanOn(me, seen, steer) : null;
    if (push || wasPushing) room.inputs.send(push);
  }

  function meetBall(dt: number): void {
    const ball = room.objects.get('ball');
    if (!ball?.state || !ball.stateRaw) return;
    if (ball.isMine) {
      const rolled = roll(ball.stateRaw, crate(), dt);
      room.objects.set('ball', kick(me, rolled) ?? rolled);
    } else {
      const kicked = kick(me, ball.state);
      if (kicked) void room.objects.claim('ball', { steal: true, state: kicked });
    }
  }

  function scene(): Scene {
    const ball = room.objects.get('ball');
    const kicker = ball?.isMine ? room.me : ball?.owner;
    return {
      rope,
      wrestlers: room.players.flatMap(({ state, seat, isMe, away }) =>
        state ? { body: state, seat, isMe, away } : [],
      ),
      ball: ball?.state && { ...ball.state, seat: kicker?.seat },
      crate: crate(),
    };
  }

  return { step, scene };
}

function ropeAt(secondsLeft: number): number {
  const open = Math.min(secondsLeft / CLOSING_SECONDS, 1);
  return SMALLEST_ROPE + (RADIUS.rope - SMALLEST_ROPE) * open;
}

/** Every page gets ready to do this, and it runs on whichever is the host. */
function hostCrate(room: RelayRoom<Sumo>, session: MatchSession<Sumo>): void {
  let physics: CratePhysics;
  let round: number | undefined;

  room.onHost((checkpoint) => {
    // The last host's crate goes on from where it was, and as fast.
    const inherited = room.objects.get('crate')?.stateRaw;
    physics = new CratePhysics(inherited ?? CRATE_START);
    round = checkpoint?.round;
    void room.objects.claim('crate', { steal: true, state: physics.state });
    return () => physics.free();
  });

  room.onHostTick(60, (dt) => {
    if (round !== session.round) {
      round = session.round;
      room.checkpoint({ round });
      physics.state = CRATE_START;
      room.objects.set('crate', CRATE_START, { teleport: true });
      void room.objects.claim('ball', { steal: true, state: BALL_START, teleport: true });
    }
    const pushes = room.players.map(({ away, input }) => (away ? null : input));
    physics.step(pushes, dt);
    room.objects.set('crate', physics.state);
  });
}
