// What `route` and `flow` take and return, and who has them.

import { defineGame, type Flow, type Route, type Vec, type Vec3 } from 'tickroom';
import { same } from './games';

const game = defineGame({
  seats: 2,
  kinds: {
    hero: { player: true },
    mob: { body: { circle: 0.4 } },
    door: { body: { box: [1, 2], solid: true } },
  },
});

game.rules({
  kinds: {
    mob: {
      tick(self, world) {
        const route = world.route(self, world.all('hero')[0]!, { through: ['door'], cell: 1 });
        same<typeof route, Route<Vec>>(true);
        const toPoint = world.flow(self, route.points[0]);
        same<typeof toPoint, Flow<Vec>>(true);
        const toKind = world.flow(self, 'hero', { through: 'door' });
        same<typeof toKind, Flow<Vec> | undefined>(true);

        // @ts-expect-error is not assignable to parameter
        world.route(self, 'hero');
        // @ts-expect-error No overload matches
        world.flow(self, 'heor');
        // @ts-expect-error '"hero"' is not assignable
        world.route(self, self.pos, { through: 'hero' });
      },
    },
  },
});

game.steps({
  hero(self, _, world) {
    // @ts-expect-error Property 'route' does not exist
    world.route(self, self.pos);
  },
});

defineGame({ seats: 1, dimensions: 3, kinds: { mob: {} } }).rules({
  tick(world) {
    const mob = world.spawn('mob');
    const { direction } = world.flow(mob, mob.pos);
    same<typeof direction, Vec3>(true);
    // @ts-expect-error is not assignable to parameter
    world.route(mob, { x: 1, y: 2 });
  },
});
