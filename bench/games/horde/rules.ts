// Mobs chase the nearest runner and keep apart. One that catches a runner starts again at an edge.
import { vec, type Vec, type World } from 'tickroom';
import { keepInside, SIDE } from './field';
import { game } from './game';

const MOBS = 1000;
const MOB_SPEED = 2;
const REACH = 0.8;
/** Mobs closer than this push each other away, at up to `PUSH` metres a second. */
const SPACING = 1;
const PUSH = 2;

function anywhere(world: World<typeof game>): Vec {
  return { x: world.random() * SIDE, y: world.random() * SIDE };
}

function onAnEdge(world: World<typeof game>): Vec {
  const along = world.random() * SIDE;
  const edge = world.random() < 0.5 ? 0 : SIDE;
  return world.random() < 0.5 ? { x: along, y: edge } : { x: edge, y: along };
}

export default game.rules({
  start(world) {
    for (let count = 0; count < MOBS; count++) world.spawn('mob', anywhere(world));
  },
  join: (_seat, world) => ({ kind: 'runner', at: anywhere(world) }),
  kinds: {
    mob: {
      tick(self, world) {
        const prey = world.nearest('runner', self.pos);
        if (!prey) return;
        const toPrey = vec.sub(prey.pos, self.pos);
        const range = vec.length(toPrey);
        if (range < REACH) return world.place(self, onAnEdge(world));

        let velocity = vec.scale(toPrey, MOB_SPEED / range);
        for (const other of world.near('mob', self.pos, SPACING)) {
          if (other === self) continue;
          const away = vec.sub(self.pos, other.pos);
          const gap = vec.length(away);
          if (gap > 0) velocity = vec.addScaled(velocity, away, (PUSH * (1 - gap / SPACING)) / gap);
        }
        self.pos = keepInside(vec.addScaled(self.pos, velocity, world.dt));
      },
    },
  },
});
