// Things that are seen for a moment: sparks, smoke, tracers and marks on walls.

import * as THREE from 'three';
import { vec3, type Vec3 } from 'tickroom';
import { camera, scene } from './stage';

interface Burst {
  color: string;
  /** The colour that it turns as it shrinks away. */
  fade?: string;
  size: number;
  seconds: number;
  count?: number;
  speed?: number;
  gravity?: number;
  /** Half its length along z, if it is not round. */
  depth?: number;
  /** Names it for `erase`. */
  tag?: string;
}

interface Particle extends Burst {
  pose: THREE.Object3D;
  vel: THREE.Vector3;
  age: number;
}

const MOST = 600;
let particles: Particle[] = [];

// They take no light, so shading is painted on, and all of them are one draw call.
const ball = new THREE.IcosahedronGeometry();
const shades = ball.attributes.normal.array.map((_, i, all) => 0.85 + 0.3 * all[i - (i % 3) + 1]);
ball.setAttribute('color', new THREE.BufferAttribute(shades, 3));
const balls = new THREE.InstancedMesh(
  ball,
  new THREE.MeshBasicMaterial({ vertexColors: true }),
  MOST,
);
balls.frustumCulled = false;
balls.setColorAt(0, new THREE.Color());
scene.add(balls);

function add(at: Vec3, style: Burst): THREE.Object3D {
  const pose = new THREE.Object3D();
  pose.position.copy(at);
  const vel = new THREE.Vector3().randomDirection();
  vel.multiplyScalar((style.speed ?? 0) * (0.4 + 0.6 * Math.random()));
  const seconds = style.seconds * (0.6 + 0.8 * Math.random());
  particles.push({ ...style, seconds, pose, vel, age: 0 });
  return pose;
}

export function burst(at: Vec3, style: Burst): void {
  for (let i = 0; i < (style.count ?? 1); i++) add(at, style).rotateY(i);
}

export function tracer(from: Vec3, to: Vec3, color: string): void {
  const depth = vec3.distance(from, to) / 1.7;
  const style = { color: '#fff6c8', fade: color, size: 0.025, depth, seconds: 0.1 };
  add(vec3.lerp(from, to, 0.5), style).lookAt(to.x, to.y, to.z);
}

export function mark(at: Vec3, normal: Vec3, tag: string): void {
  const style = { color: '#3a3048', size: 0.06, depth: 0.01, seconds: 8, tag };
  add(at, style).lookAt(new THREE.Vector3().addVectors(at, normal));
}

export function erase(tag: string): void {
  particles = particles.filter((particle) => particle.tag !== tag);
}

export function drawParticles(dt: number): void {
  particles = particles.filter(({ age, seconds }) => age < seconds).slice(-MOST);
  const [tint, faded] = [new THREE.Color(), new THREE.Color()];
  particles.forEach((particle, index) => {
    const { pose, vel, color, fade = color, size, gravity = 0 } = particle;
    const spent = particle.age / particle.seconds;
    // Those near the eye are kept small, so that a blast does not blind whoever it hits.
    const radius = Math.min(size, pose.position.distanceTo(camera.position) / 9) * (1 - spent ** 2);
    pose.scale.set(radius, radius, particle.depth ?? radius);
    pose.updateMatrix();
    balls.setMatrixAt(index, pose.matrix);
    balls.setColorAt(index, tint.set(color).lerp(faded.set(fade), Math.min(1, spent * 1.6)));

    vel.multiplyScalar(1 - 3 * dt).y -= gravity * dt;
    pose.position.addScaledVector(vel, dt);
    particle.age += dt;
  });
  balls.count = particles.length;
  balls.instanceMatrix.needsUpdate = balls.instanceColor!.needsUpdate = true;
}
