// What input does, and how rockets fly. Runs on the host and, ahead of it, in the player's browser.

import { vec3, type Input, type StepEntity, type StepWorld } from 'tickroom';
import { game } from './game';
import {
  BLAST_RADIUS,
  BUILDER,
  coverSpot,
  eyeOf,
  LAUNCHER,
  RIFLE,
  RIFLE_RANGE,
  ROCKET_SPEED,
  WEAPONS,
} from './gear';

type Fighter = StepEntity<typeof game, 'fighter'>;
type Controls = Input<typeof game, 'fighter'>;
type World = StepWorld<typeof game>;

export default game.steps({
  fighter(self, input, world) {
    self.heading = input.yaw;
    self.pitch = input.pitch;
    move(self, input, world);
    handleWeapon(self, input, world);
  },

  rocket(self, world) {
    const flight = vec3.scale(self.vel, world.dt);
    const hit = world.sweep(self, flight, { except: self.owner?.body });
    self.pos = hit?.at ?? vec3.add(self.pos, flight);
    if (!hit) return;

    world.emit('boom', self.pos);
    if (self.owner) {
      const blast = { by: self.owner.index, from: self.pos };
      world.sendArea('fighter', self.pos, BLAST_RADIUS, 'blast', blast);
      world.sendArea('cover', self.pos, BLAST_RADIUS, 'blast', blast);
    }
    world.despawn(self);
  },
});

function move(self: Fighter, input: Controls, world: World): void {
  const { speed, grip, airGrip, gravity, jump, padJump } = world.tune;
  const stick = vec3.limit({ x: input.x, y: 0, z: input.z }, 1);
  const wish = vec3.rotate(vec3.scale(stick, speed), self.heading);
  const run = vec3.towards(vec3.flat(self.vel), wish, (self.grounded ? grip : airGrip) * world.dt);

  let rise = self.vel.y - gravity * world.dt;
  const pad = world.inZone('pad', self.pos);
  if (self.grounded && (input.jump || pad)) {
    rise = pad ? padJump : jump;
    world.emit('jump', self.pos, { pad });
  }

  self.vel = { x: run.x, y: rise, z: run.z };
  const ground = world.slide(self, vec3.scale(self.vel, world.dt))?.ground;
  if (ground && !self.grounded) {
    world.emit('land', ground.at, { by: self.seat.index, speed: ground.speed });
  }
  self.grounded = ground !== undefined;
}

function handleWeapon(self: Fighter, input: Controls, world: World): void {
  for (const slot of input.select) {
    if (slot === self.weapon || slot >= WEAPONS.length) continue;
    self.weapon = slot;
    self.reloading = false;
    self.readyAt = Math.max(self.readyAt, world.tick + world.ticks(0.2));
  }

  const { clip, shotSeconds, reloadSeconds } = WEAPONS[self.weapon];
  if (self.reloading) {
    if (world.tick < self.loadedAt) return;
    self.ammo[self.weapon] = clip;
    self.reloading = false;
  }

  const left = self.ammo[self.weapon];
  const triggered = (input.fire || input.firing) && world.round.phase === 'live';
  if (left === 0 || (input.reload && left < clip)) {
    self.reloading = true;
    self.loadedAt = world.tick + world.ticks(reloadSeconds);
    world.emit('reload', self.pos, {}, { within: 10 });
  } else if (triggered && world.tick >= self.readyAt) {
    self.ammo[self.weapon] -= 1;
    self.readyAt = world.tick + world.ticks(shotSeconds);
    if (self.weapon === RIFLE) shoot(self, world);
    if (self.weapon === LAUNCHER) launch(self, world);
    if (self.weapon === BUILDER) build(self, world);
  }
}

/** A ray in a step meets the others where this player saw them, so nobody has to aim ahead. */
function shoot(self: Fighter, world: World): void {
  const by = self.seat.index;
  const from = eyeOf(self);
  const aim = vec3.fromAngles(self.heading, self.pitch);
  const hit = world.ray(from, aim, RIFLE_RANGE, { except: self });
  const end = hit?.at ?? vec3.addScaled(from, aim, RIFLE_RANGE);
  if (!hit) return world.emit('shot', end, { by, struck: 'air' });

  const struck = hit.region ?? (hit.entity ? 'cover' : 'map');
  world.emit('shot', end, { by, struck, normal: hit.normal });
  if (hit.entity) world.send(hit.entity, 'bullet', { by, from, head: struck === 'head' });
}

function launch(self: Fighter, world: World): void {
  const shoulder = vec3.rotate({ x: 0.15, y: -0.1, z: 0 }, self.heading);
  const rocket = world.spawn('rocket', vec3.add(eyeOf(self), shoulder));
  rocket.vel = vec3.fromAngles(self.heading, self.pitch, ROCKET_SPEED);
  world.emit('launch', rocket.pos, { by: self.seat.index });
}

function build(self: Fighter, world: World): void {
  const by = self.seat.index;
  const cover = world.spawn('cover', coverSpot(self.pos, self.heading), { builder: by });
  cover.heading = self.heading;
  world.emit('build', cover.pos, { by });
}
