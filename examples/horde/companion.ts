// The companion: what its AI sees, what it does when no AI decides, and how it carries out a goal.

import {
  vec,
  type Ask,
  type Decision,
  type Entity,
  type ThinkWorld,
  type Vec,
  type World,
} from 'tickroom';
import { POSTS, type game } from './game';

type Game = typeof game;
type Body = Entity<Game, 'hero' | 'fallen'>;

export function view(self: Body, world: World<Game>): object {
  const standing = self.kind === 'hero';
  const describe = (other: Body) => ({
    id: other.id,
    is: other.seat.driver,
    metres: Math.round(vec.length(vec.sub(other.pos, self.pos))),
    health: other.kind === 'hero' ? other.health : 0,
  });
  const posts = world
    .spots('posts')
    .map((at, index) => [POSTS[index], world.near('mob', at, 8).length]);
  return {
    standing,
    down: !standing,
    health: standing ? self.health : 0,
    wave: world.shared.wave,
    mobs: standing ? world.all('mob').length : 0,
    mobsNearPosts: Object.fromEntries(posts),
    friends: standing
      ? world
          .all('hero')
          .filter((hero) => hero !== self)
          .map(describe)
      : [],
    // Only ids, since the AI thinks again whenever this changes.
    fallen: standing ? world.all('fallen').map((fallen) => fallen.id) : [],
  };
}

export function floor(self: Body, ask: Ask<Game> | undefined, world: World<Game>): Decision<Game> {
  if (self.kind === 'fallen') return world.random() < 0.3 ? { line: { name: 'down' } } : {};
  const line = { name: 'agree' } as const;
  if (ask?.name === 'follow')
    return ask.by?.body ? { goal: { name: 'follow', args: { who: ask.by.body } }, line } : {};
  if (ask) return { goal: ask, line } as Decision<Game>;

  const fallen = world.nearest('fallen', self.pos);
  if (fallen)
    return {
      goal: { name: 'revive', args: { who: fallen } },
      line: { name: 'coming', args: { who: fallen } },
    };
  const person = world.near('hero', self.pos, 100).find((hero) => hero.seat.driver === 'person');
  return { goal: person ? { name: 'follow', args: { who: person } } : { name: 'hunt' } };
}

/** Where the seat's goal takes it, if it has one. It ends a goal that is done or out of reach. */
export function destination(self: Entity<Game, 'hero'>, world: ThinkWorld<Game>): Vec | undefined {
  const { goal } = self.seat;
  if (goal.name === 'none') return undefined;
  if (goal.name === 'hold') return world.spots('posts')[POSTS.indexOf(goal.args.post)];

  const target = goal.name === 'hunt' ? world.nearest('mob', self.pos) : world.get(goal.args.who);
  if (!target) {
    // A friend who is revived or falls gets a new body, so the old one is gone.
    if (goal.name === 'follow') world.goalFailed();
    else world.goalDone();
    return undefined;
  }
  const gap = goal.name === 'hunt' ? 6 : goal.name === 'follow' ? 2.5 : 0;
  return vec.length(vec.sub(target.pos, self.pos)) > gap ? target.pos : self.pos;
}
