// What the player looks through: the camera, the weapon in hand, and the ghost of their next cover.

import * as THREE from 'three';
import { vec3, type Vec3 } from 'tickroom';
import { look } from './controls';
import { BUILDER, coverSpot, eyeOf } from './gear';
import { glow, makeCover, makeFlash, makeWeapons, MUZZLE, showWeapon } from './models';
import { seatColor, type ArenaRoom, type Drawn } from './page';
import { camera, scene } from './stage';

const { damp } = THREE.MathUtils;

/** The weapon is drawn this much smaller and nearer, so that it never pokes into a wall. */
const SHRINK = 0.25;

/** Effects set these, and they die away. */
export const jolt = { recoil: 0, dip: 0, shake: 0 };

const flash = makeFlash();
const hands = new THREE.Group().add(flash);
hands.scale.setScalar(SHRINK);
camera.add(hands);

const ghost = makeCover('#19e0d0', glow('#00c8e0', 0.5));
ghost.light.opacity = 0.12;
scene.add(ghost.model);

let weapons: THREE.Group | undefined;
let held = 0;
let lowered = 0;
let eyeLevel = 0;

export function drawEyes(room: ArenaRoom, dt: number, time: number): void {
  const { me } = room;
  hands.visible = me !== undefined;
  ghost.model.visible = me?.weapon === BUILDER && !me.reloading;
  if (!me) return circleArena(dt, time);

  // `look` is newer than `me.heading`, so the camera answers the mouse with no delay at all.
  const eye = eyeOf(me);
  // Easing the height on the ground turns stairs into a slope.
  eyeLevel = me.grounded && Math.abs(eye.y - eyeLevel) < 1 ? damp(eyeLevel, eye.y, 22, dt) : eye.y;
  camera.position.set(eye.x, eyeLevel - jolt.dip, eye.z);
  camera.rotation.set(look.pitch, look.yaw, jolt.shake * Math.sin(time * 50));
  ghost.model.position.copy(coverSpot(me.pos, look.yaw));
  ghost.model.rotation.y = look.yaw;
  drawHands(me, dt, time);

  for (const kind of ['recoil', 'dip', 'shake'] as const) jolt[kind] = damp(jolt[kind], 0, 10, dt);
}

function drawHands(me: Drawn<'fighter'>, dt: number, time: number): void {
  if (!weapons) hands.add((weapons = makeWeapons(seatColor(me.seat))));
  lowered = me.weapon === held ? damp(lowered, me.reloading ? 1 : 0, 12, dt) : 1.5;
  held = me.weapon;
  showWeapon(weapons, held);

  const sway = me.grounded ? vec3.length(me.vel) * 0.0016 : 0;
  weapons.position.set(
    0.26 * Math.min(camera.aspect, 1.2) + sway * Math.sin(time * 6.5),
    -0.27 + sway * Math.sin(time * 13) - 0.08 * lowered - 0.2 * jolt.dip,
    -0.72 + 0.1 * jolt.recoil,
  );
  weapons.rotation.set(0.1 * jolt.recoil - 0.35 * lowered, 0.04 + 0.6 * lowered, 0.4 * lowered);

  flash.visible = jolt.recoil > 0.4;
  flash.position.copy(MUZZLE).applyEuler(weapons.rotation).add(weapons.position);
  flash.rotation.z = time * 40;
}

/** A player with no body, and a watcher, see the arena from the air. */
function circleArena(dt: number, time: number): void {
  const perch = new THREE.Vector3().setFromCylindricalCoords(30, time * 0.08, 13);
  const towards = new THREE.Matrix4().lookAt(perch, scene.position, camera.up);
  camera.position.lerp(perch, 1.5 * dt);
  camera.quaternion.slerp(new THREE.Quaternion().setFromRotationMatrix(towards), 2 * dt);
}

/** Where a fighter's barrel appears to end. */
export function muzzleOf(fighter: Drawn<'fighter'>, room: ArenaRoom): Vec3 {
  if (fighter === room.me) return camera.localToWorld(flash.position.clone());
  const shoulder = vec3.add(fighter.pos, vec3.rotate({ x: 0.26, y: 0.16, z: 0 }, fighter.heading));
  return vec3.add(shoulder, vec3.fromAngles(fighter.heading, fighter.pitch, 1.1));
}
