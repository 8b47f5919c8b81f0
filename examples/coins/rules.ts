// What is true. Runs only on the host.

import { vec, type Entity, type World } from 'tickroom';
import { game } from './game';

type Runner = Entity<typeof game, 'runner'>;

/** How near a runner must come to take a coin, in metres. */
const REACH = 0.8;

/** A coin that a bot can run straight to; if there is one, a coin that nobody is nearer to. */
function chooseCoin(self: Runner, world: World<typeof game>) {
  const inSight = world
    .near('coin', self.pos, 20)
    .filter((coin) => !world.sweep(self, vec.sub(coin.pos, self.pos)));
  return inSight.find((coin) => world.nearest('runner', coin.pos) === self) ?? inSight.at(0);
}

export default game.rules({
  join(seat, world) {
    const starts = world.spots('start');
    return { kind: 'runner', at: starts[seat.index % starts.length] };
  },

  roundStart(world) {
    for (const runner of world.all('runner')) runner.score = 0;
    for (const at of world.spots('coins')) world.spawn('coin', at);
  },

  roundOver(world) {
    for (const coin of world.all('coin')) world.despawn(coin);
  },

  // Coins come back one at a time, so the emptier the floor, the faster it fills.
  tick(world) {
    if (world.round.phase !== 'live') return;
    if (world.random() > world.dt / world.tune.coinSeconds) return;
    const at = world.pick(world.spots('coins'));
    if (!world.nearest('coin', at, { within: REACH })) world.spawn('coin', at);
  },

  kinds: {
    runner: {
      tick(self, world) {
        for (const coin of world.near('coin', self.pos, REACH)) {
          self.score += 1;
          world.emit('pickup', coin.pos, { by: self.id });
          world.despawn(coin);
        }
      },

      think(self, world) {
        const coin = chooseCoin(self, world);
        if (!coin) return {};
        const way = vec.sub(coin.pos, self.pos);
        // Slow enough to be beaten, and each at its own pace, so that they spread out.
        const pace = 0.45 + 0.05 * (self.seat.index % 4);
        return { ...vec.scale(vec.unit(way), pace), dash: vec.length(way) > 6 };
      },
    },
  },
});
