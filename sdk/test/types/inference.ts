// A whole game with no annotation anywhere: everything below follows from `defineGame`.

import { defineGame, f, vec } from 'tickroom';

const game = defineGame({
  seats: 8,
  map: './map.json',
  rounds: { seconds: 60, breakSeconds: 8 },
  bots: { keep: 4 },
  kinds: {
    runner: {
      player: true,
      body: { circle: 0.5 },
      input: { x: f.held(), y: f.held(), dash: f.press() },
      fields: { score: f.u16({ score: true }), dashReady: f.tick() },
    },
    coin: {},
  },
  effects: { pickup: { by: f.ref() }, dash: {} },
});

game.steps({
  runner(self, input, world) {
    const dashing = input.dash && world.tick >= self.dashReady;
    if (dashing) {
      self.dashReady = world.tick + world.ticks(2);
      world.emit('dash', self.pos, {});
    }
    world.slide(self, vec.scale(vec.limit(input, 1), (dashing ? 40 : 6) * world.dt));
  },
});

game.rules({
  join: (seat, world) => ({ kind: 'runner', at: world.pick(world.spots('start')) }),
  roundStart(world) {
    for (const runner of world.all('runner')) runner.score = 0;
    for (const coin of world.all('coin')) world.despawn(coin);
    for (const at of world.spots('coins')) world.spawn('coin', at);
  },
  kinds: {
    runner: {
      tick(self, world) {
        for (const coin of world.near('coin', self.pos, 0.8)) {
          self.score += 1;
          world.emit('pickup', coin.pos, { by: self.id });
          world.despawn(coin);
        }
      },
      think(self, world) {
        const coin = world.nearest('coin', self.pos);
        return coin ? vec.unit(vec.sub(coin.pos, self.pos)) : {};
      },
    },
  },
});
