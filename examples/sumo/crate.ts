// The crate: a rigid body in Rapier, which only the host simulates.

/// <reference lib="esnext.disposable" />

import { ColliderDesc, init, RigidBodyDesc, World } from '@dimforge/rapier2d-compat';
import { vec, type Vec } from 'tickroom';
import { CRATE_HALF, RADIUS, STILL, type Crate, type Push } from './ring';

// Before anything queues: a page can be made the host at any moment.
await init();

export const CRATE_START: Crate = { pos: STILL, vel: STILL, angle: 0, spin: 0 };
const NEWTONS = 7;
/** A push comes from another page, which might ask for anything. */
const MOST_FORCE = 4;
const FENCE_POSTS = 48;

export class CratePhysics {
  readonly #world = new World(STILL);
  readonly #body = this.#world.createRigidBody(
    RigidBodyDesc.dynamic().setLinearDamping(2.5).setAngularDamping(8),
  );

  constructor(crate: Crate) {
    const box = ColliderDesc.cuboid(CRATE_HALF, CRATE_HALF).setMass(1).setRestitution(0.8);
    this.#world.createCollider(box, this.#body);
    const fence = Array.from({ length: FENCE_POSTS + 1 }, (_, post) =>
      vec.fromAngle((2 * Math.PI * post) / FENCE_POSTS, RADIUS.floor),
    );
    const corners = new Float32Array(fence.flatMap(({ x, y }) => [x, y]));
    this.#world.createCollider(ColliderDesc.polyline(corners));
    this.state = crate;
  }

  /** It has the velocities too, so that the next host can go on from it. */
  get state(): Crate {
    const body = this.#body;
    const [pos, vel] = [body.translation(), body.linvel()].map(({ x, y }) => ({ x, y }));
    return { pos, vel, angle: body.rotation(), spin: body.angvel() };
  }

  set state({ pos, vel, angle, spin }: Crate) {
    this.#body.setTranslation(pos, true);
    this.#body.setLinvel(vel, true);
    this.#body.setRotation(angle, true);
    this.#body.setAngvel(spin, true);
  }

  step(pushes: (Push | null | undefined)[], dt: number): void {
    const { pos, angle } = this.state;
    for (const push of pushes) {
      if (!push) continue;
      const impulse = vec.scale(vec.limit(push.force, MOST_FORCE), NEWTONS * dt);
      const point = vec.add(pos, vec.rotate(nearestOnCrate(push.at), angle));
      this.#body.applyImpulseAtPoint(impulse, point, true);
    }
    this.#world.timestep = dt;
    this.#world.step();
  }

  free(): void {
    this.#world.free();
  }
}

/** Where on the crate a circle is nearest, the way out from there, and how far apart they are. */
export function contactWith(
  crate: Crate,
  centre: Vec,
  radius: number,
): { at: Vec; normal: Vec; gap: number } {
  const local = vec.rotate(vec.sub(centre, crate.pos), -crate.angle);
  const at = nearestOnCrate(local);
  const distance = vec.distance(local, at);
  const out = vec.unit(distance > 0 ? vec.sub(local, at) : local);
  return { at, normal: vec.rotate(out, crate.angle), gap: distance - radius };
}

function nearestOnCrate({ x, y }: Vec): Vec {
  const clamp = (value: number) => Math.max(-CRATE_HALF, Math.min(value, CRATE_HALF));
  return { x: clamp(x), y: clamp(y) };
}
