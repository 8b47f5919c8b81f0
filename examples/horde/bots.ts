// A bot helps up whoever has fallen, backs away from mobs, and otherwise holds a post. A seat
// that has a goal goes where that says, and fights on the way.

import { vec, type Entity, type Input, type ThinkWorld, type Vec } from 'tickroom';
import { destination } from './companion';
import type { game } from './game';

type Hero = Entity<typeof game, 'hero'>;
type Room = ThinkWorld<typeof game>;

/** How far off a bot notices a mob, by the room's vote. */
const SIGHT = { easy: 4, normal: 8, hard: 12 };

/** The stick that takes a bot towards a place, round the walls and barricades. */
function towards(self: Hero, world: Room, place: Vec): Vec {
  const { points, distance } = world.route(self, place);
  return vec.scale(vec.unit(vec.sub(points[0], self.pos)), distance < 0.8 ? 0 : 0.8);
}

function stick(self: Hero, world: Room, threat: Vec | undefined): Vec {
  const wanted = destination(self, world);
  const isCornered = threat && vec.length(threat) < 1.5 && self.seat.goal.name !== 'revive';
  if (wanted && !isCornered) return towards(self, world, wanted);
  const fallen = world.nearest('fallen', self.pos);
  const helper = fallen && world.nearest('hero', fallen.pos, { within: 2 });
  if (fallen && (helper ?? self) === self) return towards(self, world, fallen.pos);
  if (threat && vec.length(threat) < 3) return vec.scale(vec.unit(threat), -0.7);
  const posts = world.spots('posts');
  return towards(self, world, posts[(self.seat.index + world.shared.wave) % posts.length]);
}

export function think(self: Hero, world: Room): Partial<Input<typeof game, 'hero'>> {
  const mob = world.nearest('mob', self.pos, { within: SIGHT[world.shared.botSkill] });
  const threat = mob && vec.sub(mob.pos, self.pos);
  const { x, y } = stick(self, world, threat);
  if (!threat) return { x, y, aim: x === 0 && y === 0 ? self.heading : Math.atan2(y, x) };

  const inSight = !world.ray(self.pos, threat, vec.length(threat), { solids: false });
  const crowd = world.near('mob', self.pos, world.tune.blastRadius).length;
  const isBare = !world.nearest('barricade', self.pos, { within: 5 });
  return {
    x,
    y,
    aim: vec.angle(threat),
    fire: inSight ? 1 : 0,
    blast: crowd > 16,
    build: inSight && isBare && crowd > 4,
  };
}
