// Keeps a model in the scene for each fighter, rocket and piece of cover.

import * as THREE from 'three';
import { vec3 } from 'tickroom';
import { discard, makeCover, makeRobot, makeRocket, showWeapon } from './models';
import { seatAt, seatColor, type ArenaRoom, type Drawn } from './page';
import { burst } from './particles';
import { camera, scene } from './stage';

interface Figure {
  model: THREE.Object3D;
  update(dt: number, time: number): void;
}

/** Keyed by the object, which stays the same when the host confirms a spawn. The id does not. */
const figures = new Map<Drawn<'fighter' | 'rocket' | 'cover'>, Figure>();

export function drawEntities(room: ArenaRoom, dt: number, time: number): void {
  const present = new Set([...room.all('fighter'), ...room.all('rocket'), ...room.all('cover')]);
  if (room.me) present.delete(room.me);

  for (const entity of present) {
    if (figures.has(entity)) continue;
    const figure =
      entity.kind === 'fighter'
        ? fighterFigure(entity, room)
        : entity.kind === 'rocket'
          ? rocketFigure(entity)
          : coverFigure(entity);
    figures.set(entity, figure);
    scene.add(figure.model);
  }

  for (const [entity, { model, update }] of figures) {
    if (present.has(entity)) {
      model.position.copy(entity.pos);
      model.rotation.y = entity.heading;
      update(dt, time);
    } else {
      discard(model);
      figures.delete(entity);
    }
  }
}

function fighterFigure(fighter: Drawn<'fighter'>, room: ArenaRoom): Figure {
  const name = seatAt(room, fighter.seat)?.name ?? '';
  const { model, head, arms, legs, weapons, shadow } = makeRobot(seatColor(fighter.seat), name);
  return {
    model,
    update(dt, time) {
      const pace = vec3.scale(vec3.rotate(fighter.vel, -fighter.heading), 1 / room.tune.speed);
      const swing = fighter.grounded ? Math.sin(time * 13) : 0.6;
      legs[0].rotation.set(swing * pace.z * 0.9, 0, swing * pace.x * 0.45);
      legs[1].rotation.set(-swing * pace.z * 0.9, 0, -swing * pace.x * 0.45);
      head.rotation.x = fighter.pitch * 0.6;
      const lift = fighter.reloading ? -0.7 : fighter.pitch;
      arms.rotation.x = THREE.MathUtils.damp(arms.rotation.x, lift, 20, dt);
      shadow.visible = fighter.grounded;
      showWeapon(weapons, fighter.weapon);
    },
  };
}

function rocketFigure(rocket: Drawn<'rocket'>): Figure {
  const model = makeRocket();
  const trail = new THREE.Vector3().copy(rocket.pos);
  return {
    model,
    update() {
      model.rotation.set(vec3.pitch(rocket.vel), vec3.heading(rocket.vel), 0, 'YXZ');
      model.visible = camera.position.distanceTo(rocket.pos) > 1;
      while (trail.distanceTo(rocket.pos) > 0.5) {
        trail.copy(vec3.towards(trail, rocket.pos, 0.4));
        if (trail.distanceTo(camera.position) < 2) continue;
        burst(trail, { color: '#ffd27a', fade: '#ffffff', size: 0.17, speed: 0.6, seconds: 0.7 });
      }
    },
  };
}

function coverFigure(cover: Drawn<'cover'>): Figure {
  const { model, light } = makeCover(seatColor(cover.builder));
  model.scale.y = 0.1;
  return {
    model,
    update(dt) {
      model.scale.y = THREE.MathUtils.damp(model.scale.y, 1, 25, dt);
      light.opacity = 0.15 + cover.health / 350;
    },
  };
}
