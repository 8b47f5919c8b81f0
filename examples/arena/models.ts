// Robots, weapons, rockets and cover, put together from simple shapes. Each looks along -z.

import * as THREE from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import { COVER_SIZE, EYE_HEIGHT, FOOT_DEPTH } from './gear';

type Triple = readonly [x: number, y: number, z: number];

export function matte(color: string): THREE.Material {
  return new THREE.MeshLambertMaterial({ color });
}

export function glow(color: string, opacity = 1): THREE.MeshBasicMaterial {
  const transparent = opacity < 1;
  return new THREE.MeshBasicMaterial({ color, opacity, transparent, depthWrite: !transparent });
}

/** Takes a model out of the scene, and frees what the GPU holds for it. */
export function discard(model: THREE.Object3D): void {
  model.removeFromParent().traverse((part) => {
    if (part instanceof THREE.Mesh) part.geometry.dispose();
    if (part instanceof THREE.Sprite) part.material.map?.dispose();
  });
}

const SHELL = matte('#f4f1ee');
const STEEL = matte('#8790ad');
const DARK = matte('#3a4066');
const HOT = glow('#ffb02e');
const COLD = glow('#6ffff0');

function placed<Part extends THREE.Object3D>(part: Part, at: Triple): Part {
  part.position.set(...at);
  return part;
}

function group(at: Triple, ...parts: THREE.Object3D[]): THREE.Group {
  return placed(new THREE.Group(), at).add(...parts);
}

function block(material: THREE.Material, size: Triple, at: Triple, tilt = 0): THREE.Mesh {
  const shape = new RoundedBoxGeometry(...size, 1, Math.min(...size) * 0.25);
  return placed(new THREE.Mesh(shape.rotateX(tilt), material), at);
}

/** It lies along z. */
function tube(material: THREE.Material, [front, back, length]: Triple, at: Triple): THREE.Mesh {
  const shape = new THREE.CylinderGeometry(back, front, length, 10).rotateX(Math.PI / 2);
  return placed(new THREE.Mesh(shape, material), at);
}

/** Where a weapon's barrel ends. */
export const MUZZLE = new THREE.Vector3(0, 0.02, -0.72);

/** A hand that holds all the weapons, which are its children in the order of `WEAPONS`. */
export function makeWeapons(color: string): THREE.Group {
  const trim = matte(color);
  const hand = () =>
    group(
      [0, -0.12, 0.08],
      block(DARK, [0.1, 0.13, 0.12], [0, 0, 0], -0.3),
      block(trim, [0.12, 0.12, 0.34], [0.02, -0.08, 0.2], 0.4),
    );
  const rifle = group(
    [0, 0, 0],
    block(SHELL, [0.09, 0.12, 0.42], [0, 0, -0.05]),
    block(trim, [0.1, 0.09, 0.22], [0, 0, -0.35]),
    block(DARK, [0.06, 0.09, 0.12], [0, -0.02, 0.19]),
    block(DARK, [0.05, 0.2, 0.09], [0, -0.13, -0.14], 0.25),
    block(DARK, [0.035, 0.02, 0.44], [0, 0.065, -0.18]),
    block(DARK, [0.055, 0.045, 0.08], [0, 0.09, -0.02]),
    block(COLD, [0.03, 0.02, 0.09], [0, 0.092, -0.02]),
    block(COLD, [0.096, 0.016, 0.2], [0, 0.01, -0.08]),
    block(DARK, [0.012, 0.06, 0.03], [0, 0.07, -0.43]),
    tube(STEEL, [0.018, 0.018, 0.2], [0, 0.02, -0.52]),
    tube(DARK, [0.03, 0.026, 0.08], [0, 0.02, -0.62]),
    hand(),
  );
  const launcher = group(
    [0, 0, 0],
    tube(SHELL, [0.075, 0.075, 0.6], [0, 0.02, -0.2]),
    tube(trim, [0.115, 0.09, 0.18], [0, 0.02, -0.55]),
    tube(HOT, [0.08, 0.08, 0.19], [0, 0.02, -0.55]),
    tube(DARK, [0.088, 0.088, 0.14], [0, 0.02, -0.2]),
    tube(HOT, [0.08, 0.08, 0.02], [0, 0.02, -0.08]),
    tube(STEEL, [0.082, 0.06, 0.08], [0, 0.02, 0.14]),
    block(DARK, [0.07, 0.07, 0.12], [-0.1, 0.08, -0.22]),
    block(HOT, [0.045, 0.045, 0.125], [-0.1, 0.08, -0.22]),
    hand(),
  );
  const builder = group(
    [0, 0, 0],
    block(SHELL, [0.15, 0.11, 0.32], [0, 0, -0.06]),
    block(DARK, [0.13, 0.1, 0.025], [0, 0.09, -0.08], -0.6),
    block(COLD, [0.1, 0.07, 0.03], [0, 0.09, -0.078], -0.6),
    tube(COLD, [0.015, 0.04, 0.14], [0, 0, -0.28]),
    ...[-0.09, 0.09].map((x) => block(trim, [0.035, 0.08, 0.3], [x, 0, -0.28])),
    hand(),
  );
  return group([0, 0, 0], rifle, launcher, builder);
}

/** A star of flame, for the end of a barrel. */
export function makeFlash(): THREE.Group {
  const spike = new THREE.OctahedronGeometry(0.035).scale(1, 6, 1);
  const spikes = [0, 1, 2].map((third) =>
    new THREE.Mesh(spike, HOT).rotateZ((third * Math.PI) / 3),
  );
  const core = new THREE.Mesh(new THREE.OctahedronGeometry(0.075), glow('#fffbe0'));
  return group([0, 0, 0], core, ...spikes);
}

export function showWeapon(weapons: THREE.Group, slot: number): void {
  weapons.children.forEach((weapon, index) => (weapon.visible = index === slot));
}

/** A robot that fills a fighter's hit regions, and the parts of it that move. */
export function makeRobot(color: string, name: string) {
  const armour = matte(color);
  const sides = [-1, 1];
  const head = group(
    [0, EYE_HEIGHT, 0],
    block(SHELL, [0.52, 0.44, 0.48], [0, 0, 0]),
    block(DARK, [0.42, 0.22, 0.12], [0, 0, -0.2]),
    block(armour, [0.14, 0.1, 0.44], [0, 0.21, 0.02]),
    block(armour, [0.6, 0.18, 0.18], [0, -0.02, 0.02]),
    ...sides.map((side) => block(COLD, [0.07, 0.11, 0.03], [side * 0.09, 0, -0.26])),
  );
  const legs = sides.map((side) =>
    group(
      [side * 0.17, -0.25, 0],
      block(DARK, [0.15, 0.36, 0.17], [0, -0.14, 0]),
      block(armour, [0.22, 0.28, 0.24], [0, -0.4, 0]),
      block(SHELL, [0.24, 0.14, 0.36], [0, -0.58, -0.05]),
    ),
  );
  const weapons = placed(makeWeapons(color), [0.26, -0.08, -0.42]);
  const arms = group(
    [0, 0.22, 0],
    weapons,
    block(DARK, [0.13, 0.3, 0.14], [0.38, -0.14, -0.02], 0.3),
    block(DARK, [0.13, 0.3, 0.14], [-0.38, -0.14, -0.02], 0.3),
    block(armour, [0.15, 0.15, 0.32], [-0.36, -0.28, -0.18]),
    ...sides.map((side) => block(SHELL, [0.22, 0.22, 0.28], [side * 0.38, 0.04, 0])),
  );
  const shadow = new THREE.Mesh(
    new THREE.CircleGeometry(0.5).rotateX(-Math.PI / 2),
    glow('#214', 0.3),
  );
  const model = group(
    [0, 0, 0],
    block(armour, [0.6, 0.5, 0.42], [0, 0.13, 0]),
    block(DARK, [0.46, 0.24, 0.32], [0, -0.18, 0]),
    block(SHELL, [0.3, 0.2, 0.08], [0, 0.16, -0.2]),
    block(STEEL, [0.42, 0.42, 0.2], [0, 0.14, 0.27]),
    block(COLD, [0.26, 0.06, 0.04], [0, 0.2, 0.37]),
    placed(shadow, [0, 0.03 - FOOT_DEPTH, 0]),
    placed(makeLabel(name), [0, 1.2, 0]),
    head,
    arms,
    ...legs,
  );
  return { model, head, arms, legs, weapons, shadow };
}

function makeLabel(text: string): THREE.Sprite {
  const pen = new OffscreenCanvas(384, 48).getContext('2d')!;
  Object.assign(pen, { font: '700 32px system-ui, sans-serif', textAlign: 'center', lineWidth: 6 });
  Object.assign(pen, { fillStyle: '#ffffff', strokeStyle: '#1b1f3a', lineJoin: 'round' });
  pen.strokeText(text, 192, 34, 376);
  pen.fillText(text, 192, 34, 376);
  const map = new THREE.CanvasTexture(pen.canvas);
  const label = new THREE.Sprite(
    new THREE.SpriteMaterial({ map, sizeAttenuation: false, depthWrite: false }),
  );
  label.scale.set(0.4, 0.05, 1);
  label.center.y = 0.2;
  return label;
}

export function makeRocket(): THREE.Group {
  return group(
    [0, 0, 0],
    tube(SHELL, [0.08, 0.08, 0.35], [0, 0, 0]),
    tube(DARK, [0.01, 0.08, 0.18], [0, 0, -0.26]),
    tube(HOT, [0.11, 0, 0.5], [0, 0, 0.42]),
  );
}

/** A pane of light between two posts. */
export function makeCover(color: string, frame = DARK) {
  const [width, height, depth] = COVER_SIZE;
  const light = glow(color, 0.5);
  const edge = glow(color);
  const model = group(
    [0, 0, 0],
    new THREE.Mesh(new THREE.BoxGeometry(width - 0.1, height - 0.1, depth / 3), light),
    ...[-1, 1].flatMap((side) => [
      block(frame, [0.2, height, depth], [side * (width / 2 - 0.1), 0, 0]),
      block(frame, [width - 0.3, 0.1, depth * 0.8], [0, side * (height / 2 - 0.05), 0]),
      block(edge, [0.06, height * 0.7, depth + 0.02], [side * (width / 2 - 0.1), 0, 0]),
    ]),
    ...[-0.45, 0, 0.45].map((y) => block(light, [width - 0.4, 0.04, depth / 2], [0, y, 0])),
  );
  return { model, light };
}
