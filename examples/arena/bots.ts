// How a bot plays. It has a person's controls, and a person's failings: it is slow to notice, turns
// at a limited speed, and aims with an unsteady hand at where its enemy was a moment ago.

import { vec3, type Entity, type Vec3, type World } from 'tickroom';
import type { game } from './game';
import { BUILDER, eyeOf, LAUNCHER, RIFLE } from './gear';

type Fighter = Entity<typeof game, 'fighter'>;
type Arena = World<typeof game>;

const SIGHT = 26;
const REACTION_SECONDS = 0.6;
const AIM_LAG_SECONDS = 0.13;
/** In radians, and radians a second. */
const WOBBLE = 0.06;
const TURN_SPEED = 4.5;

export function think(self: Fighter, world: Arena) {
  const enemy = world.near('fighter', self.pos, SIGHT).find((other) => sees(self, other, world));
  self.mind.watchedSeconds = enemy ? self.mind.watchedSeconds + world.dt : 0;

  const way = roam(self, world);
  const { x, z } = vec3.rotate(way, -self.heading);
  const blocked = vec3.length(vec3.flat(self.vel)) < 1;
  // It tires of a goal faster while something is in the way.
  if (blocked) self.mind.givesUpAt -= world.ticks(0.2);
  const jump = world.random() < (blocked ? 4 : enemy ? 0.3 : 0) * world.dt;
  if (!enemy) {
    return { x, z, jump, yaw: turn(self, vec3.heading(way), world), reload: true };
  }

  // A wounded bot stays behind cover for as long as that lasts.
  const between = world.ray(self.pos, vec3.sub(enemy.pos, self.pos), 4, { except: self });
  if (self.health < 60 && between?.entity?.kind === 'cover') {
    return { yaw: self.heading, select: RIFLE, reload: true };
  }
  return { x, z, jump, ...fight(self, enemy, world) };
}

/** It overlooks those behind it, until it is hurt. */
function sees(self: Fighter, other: Fighter, world: Arena): boolean {
  if (other === self) return false;
  const way = vec3.unit(vec3.sub(other.pos, self.pos));
  if (self.health === 100 && vec3.dot(way, vec3.fromAngles(self.heading)) < 0) return false;
  return !world.ray(eyeOf(self), way, vec3.distance(self.pos, other.pos), { solids: false });
}

/** The way to run: from one of the map's waypoints to any other that it can reach in a line. */
function roam(self: Fighter, world: Arena): Vec3 {
  const { mind } = self;
  const wayTo = (spot: Vec3) => vec3.sub(spot, self.pos);
  const distanceTo = (spot: Vec3) => vec3.length(vec3.flat(wayTo(spot)));

  function headFor(goal: Vec3): void {
    mind.goal = goal;
    mind.givesUpAt = world.tick + world.ticks(1 + distanceTo(goal) / 5);
  }

  if (world.inZone('pad', self.pos)) {
    headFor(world.spots('perch').toSorted((a, b) => distanceTo(a) - distanceTo(b))[0]);
  } else if (distanceTo(mind.goal) < 0.7 || world.tick >= mind.givesUpAt) {
    const near = world.spots('way').filter((spot) => distanceTo(spot) > 2 && distanceTo(spot) < 14);
    const open = near.filter((spot) => !world.sweep(self, wayTo(spot)));
    headFor(world.pick(open.length > 0 ? open : world.spots('way')));
  }
  return vec3.scale(vec3.unit(vec3.flat(wayTo(mind.goal))), 0.8);
}

function fight(self: Fighter, enemy: Fighter, world: Arena) {
  // Each bot keeps its own time, so that they do not all act at once.
  const clock = world.tick * world.dt + self.seat.index * 7.3;
  const seen = world.poseAt(enemy, world.tick - world.ticks(AIM_LAG_SECONDS));
  const aim = vec3.sub(seen.pos, eyeOf(self));
  const yaw = vec3.heading(aim) + WOBBLE * Math.sin(clock * 3.1);
  const pitch = vec3.pitch(aim) + WOBBLE * Math.sin(clock * 2.3) * 0.5;

  const wantsCover = self.health < 45 && !world.nearest('cover', self.pos, { within: 6 });
  let select = clock % 15 < 4 && vec3.length(aim) > 6 ? LAUNCHER : RIFLE;
  if (wantsCover && self.grounded && self.ammo[BUILDER] > 0) select = BUILDER;

  const onTarget = Math.abs(angleBetween(self.heading, yaw)) < 0.2;
  const firing = onTarget && self.mind.watchedSeconds > REACTION_SECONDS && clock % 1.4 < 0.9;
  return { yaw: turn(self, yaw, world), pitch, select, firing };
}

function turn(self: Fighter, yaw: number, world: Arena): number {
  const most = TURN_SPEED * world.dt;
  return self.heading + Math.max(-most, Math.min(most, angleBetween(self.heading, yaw)));
}

/** The shorter way round. */
function angleBetween(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}
