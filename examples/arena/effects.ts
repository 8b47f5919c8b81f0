// What each effect looks and sounds like.
//
// The player's own come twice: at once as `predicted`, and again when the host `confirms` them.
// Flashes and bangs play on the first. What only the host can promise waits for the second.

import { vec3 } from 'tickroom';
import type { ViewEffect } from 'tickroom/client';
import { jolt, muzzleOf } from './eyes';
import type { game } from './game';
import { FOOT_DEPTH } from './gear';
import { showHit, showKill, showWound } from './hud';
import { bodyOf, seatColor, type ArenaRoom } from './page';
import { burst, erase, mark, tracer } from './particles';
import { play } from './sounds';
import { camera } from './stage';

const SPARKS = {
  color: '#fff3b0',
  fade: '#ff8a1e',
  size: 0.04,
  speed: 6,
  gravity: 12,
  seconds: 0.35,
};
const FLASH = { color: '#fffbe0', fade: '#ffb02e', size: 0.16, speed: 2, seconds: 0.06, count: 5 };
const FIRE = { color: '#fff08a', fade: '#ff5a1e', size: 0.65, speed: 11, seconds: 0.45, count: 26 };
const SMOKE = {
  color: '#ff8a3c',
  fade: '#54486a',
  size: 0.5,
  speed: 7,
  gravity: -6,
  seconds: 1,
  count: 14,
};
const DUST = { color: '#fff4e6', size: 0.14, speed: 3.5, seconds: 0.4, count: 8 };
const DEBRIS = { size: 0.14, speed: 9, gravity: 14, seconds: 0.9, count: 22 };

type Effect = ViewEffect<typeof game>;

export function startEffects(room: ArenaRoom): void {
  /** Listens to an effect once for each time that it happens: as soon as it is known. */
  function first<Name extends Effect['effect']>(
    name: Name,
    show: (at: NonNullable<Effect['at']>, effect: ViewEffect<typeof game, Name>) => void,
  ): void {
    room.on(name, (effect) => effect.confirms || show(effect.at!, effect));
  }

  /** Returns where the shot left the barrel. */
  function fire(by: number, sound: 'shot' | 'launch', recoil: number) {
    const shooter = bodyOf(room, by);
    if (!shooter) return;
    const muzzle = muzzleOf(shooter, room);
    play(sound, muzzle);
    if (shooter === room.me) jolt.recoil = recoil;
    else burst(muzzle, FLASH);
    return muzzle;
  }

  first('shot', (at, { by, struck, normal, tick }) => {
    const muzzle = fire(by, 'shot', 0.6);
    if (muzzle) tracer(muzzle, at, seatColor(by));
    if (struck !== 'air') burst(at, { ...SPARKS, count: 6 });
    if (struck === 'map') mark(at, normal, `shot ${by} ${tick}`);
  });

  room.on('shot', ({ by, struck, predicted }) => {
    if (by !== room.seat || predicted) return;
    if (struck === 'body' || struck === 'head') showHit(struck);
  });

  // The host saw no such shot, perhaps because the player was already dead. Its hole must go.
  room.on('retract', (undone) => {
    if (undone.effect === 'shot') erase(`shot ${undone.by} ${undone.tick}`);
  });

  first('launch', (_, { by }) => fire(by, 'launch', 1.8));

  first('boom', (at) => {
    burst(at, FIRE);
    burst(at, SMOKE);
    burst(at, { ...SPARKS, size: 0.08, speed: 22, count: 24 });
    jolt.shake += 0.15 / Math.max(3, camera.position.distanceTo(at));
    play('boom', at);
  });

  first('build', (at, { by }) => {
    burst(at, { ...SPARKS, fade: seatColor(by), count: 16 });
    play('build', at);
  });

  first('shatter', (at, { by }) => {
    burst(at, { ...DEBRIS, color: '#ffffff', fade: seatColor(by) });
    play('shatter', at);
  });

  first('reload', (at) => play('reload', at));
  first('jump', (at, { pad }) => play(pad ? 'pad' : 'jump', at));

  first('land', (at, { by, speed }) => {
    if (speed < 4) return;
    burst(vec3.add(at, { x: 0, y: -FOOT_DEPTH, z: 0 }), DUST);
    if (by === room.seat) jolt.dip = Math.min(speed * 0.02, 0.35);
    play('land', at);
  });

  first('hurt', (_, { victim, from, splash }) => {
    if (victim === room.seat) showWound(from);
    else if (splash) showHit('body');
  });

  first('kill', (at, kill) => {
    for (const color of [seatColor(kill.victim), '#f4f1ee']) burst(at, { ...DEBRIS, color });
    play('shatter', at);
    showKill(room, kill);
  });
}
