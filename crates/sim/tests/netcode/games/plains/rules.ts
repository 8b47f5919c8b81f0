import { vec } from 'tickroom';
import type { Vec, World } from 'tickroom';
import { game } from './game';

const ORIGIN = { x: 0, y: 0 };
const KINDS = ['tree', 'bird', 'wall', 'crate', 'beacon'] as const;

function around(world: World<typeof game>, at: Vec, spread: number): Vec {
  return {
    x: at.x + (world.random() * 2 - 1) * spread,
    y: at.y + (world.random() * 2 - 1) * spread,
  };
}

/** Slots pass from kind to kind, things jump, and fields and teams change. */
function stir(world: World<typeof game>): void {
  const kind = world.pick(['tree', 'bird', 'crate', 'beacon'] as const);
  const things = world.all(kind);
  if (things.length > 12) world.despawn(world.pick(things));
  world.spawn(world.pick(['tree', 'bird', 'crate', 'beacon'] as const), around(world, ORIGIN, 40));
  for (const tree of world.all('tree')) {
    if (world.random() < 0.05) tree.age += 1;
    if (world.random() < 0.02) tree.rings.push(tree.age % 256);
    if (world.random() < 0.01) world.place(tree, around(world, ORIGIN, 40));
  }
  for (const walker of world.all('walker')) {
    if (world.random() < 0.05) walker.plan += 1;
    if (world.random() < 0.05) walker.purse += 1;
    if (world.random() < 0.005) walker.seat.team = world.pick(['red', 'blue'] as const);
  }
}

export default game.rules({
  join: () => ({ kind: 'walker' }),
  tick(world) {
    if (world.shared.stirring) stir(world);
  },
  commands: {
    sow(_seat, { kind, count, spread, ...at }, world) {
      for (let sown = 0; sown < count; sown++) world.spawn(KINDS[kind], around(world, at, spread));
    },
    ring(_seat, { within, count, ...at }, world) {
      for (let rung = 0; rung < count; rung++)
        world.emit('chime', at, {}, within > 0 ? { within } : undefined);
    },
    grow(_seat, { rings, sap }, world) {
      for (const tree of world.all('tree')) {
        for (let ring = 0; ring < rings; ring++) tree.rings.push(ring % 256);
        tree.sap += sap;
      }
    },
    set(_seat, { stirring, still }, world) {
      world.shared.stirring = stirring;
      world.shared.still = still;
    },
    finish: (_seat, _args, world) => world.finish(),
  },
  kinds: {
    walker: {
      commands: {
        put: (self, at, world) => world.place(self, at),
        earn(self, { points }) {
          self.score += points;
        },
        die: (self, _, world) => world.despawn(self),
      },
    },
    bird: {
      tick(self, world) {
        if (world.shared.still) return;
        // It leaves `vel` alone, as many games do.
        const turn = (world.tick + self.id) / 10;
        self.pos = vec.add(self.pos, vec.fromAngle(turn, 0.2));
        self.heading = turn;
        if (world.random() < 0.2) self.flaps += 1;
      },
    },
  },
});
