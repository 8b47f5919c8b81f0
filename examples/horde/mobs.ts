// The horde. The engine says which way the nearest hero is; how a mob goes there is up to this file.

import { vec, type Entity, type Vec, type World } from 'tickroom';
import type { game } from './game';

type Mob = Entity<typeof game, 'mob'>;
type Room = World<typeof game>;

const SORTS = {
  shambler: { health: 2, speed: 2.2, bite: 8, chew: 1, elbows: 0.95 },
  runner: { health: 1, speed: 4, bite: 5, chew: 1, elbows: 0.8 },
  brute: { health: 16, speed: 1.5, bite: 18, chew: 8, elbows: 1.2 },
};

export function spawnMob(world: Room): void {
  const roll = world.random();
  const { wave, mix } = world.shared;
  const brutes = wave * (mix === 'brutes' ? 0.04 : 0.015);
  const runners = mix === 'runners' ? 0.45 : 0.18;
  const sort = roll < brutes ? 'brute' : roll > 1 - runners ? 'runner' : 'shambler';
  const scatter = vec.fromAngle(world.random() * 2 * Math.PI, world.random() * 1.5);
  const at = vec.add(world.pick(world.spots('lairs')), scatter);
  const health = Math.round(SORTS[sort].health * (0.8 + 0.2 * world.shared.wave));
  world.spawn('mob', at, { sort, health: Math.min(health, 255) });
}

/** Brutes go through barricades. The others go round, for as long as there is a way round. */
function scent(self: Mob, world: Room) {
  const round = self.sort === 'brute' ? undefined : world.flow(self, 'hero');
  return round?.reaches ? round : world.flow(self, 'hero', { through: 'barricade' });
}

/** Away from its neighbours, and harder the nearer they are. */
function jostle(self: Mob, world: Room, elbows: number): Vec {
  const { pos } = self;
  let x = 0;
  let y = 0;
  for (const other of world.near('mob', pos, elbows)) {
    if (other === self) continue;
    const away = vec.sub(pos, other.pos);
    const push = 1 / (vec.length(away) + 0.01) - 1 / elbows;
    x += away.x * push;
    y += away.y * push;
  }
  return { x, y };
}

function bite(self: Mob, world: Room, damage: number): void {
  const hero = world.nearest('hero', self.pos, { within: 1 });
  // A moment's grace after each bite gives a hero who is surrounded time to get out.
  if (!hero || world.tick < hero.hurtAt + world.ticks(0.3)) return;
  hero.hurtAt = world.tick;
  hero.health = Math.max(0, hero.health - damage);
}

export function hunt(self: Mob, world: Room): void {
  const sort = SORTS[self.sort];
  const way = scent(self, world);
  if (!way) return;
  if (way.distance < 1) bite(self, world, sort.bite);

  const pull = vec.scale(way.direction, way.distance < 0.7 ? 0 : sort.speed);
  const wish = vec.addScaled(pull, jostle(self, world, sort.elbows), 7);
  self.vel = vec.lerp(self.vel, vec.limit(wish, sort.speed * 1.3), 0.3);
  const slide = world.slide(self, vec.scale(self.vel, world.dt));
  if (!slide) return;
  for (const { entity: barricade } of slide.contacts) {
    if (barricade) barricade.health = Math.max(0, barricade.health - sort.chew);
  }
}
