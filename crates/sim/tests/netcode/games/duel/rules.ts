import { game } from './game';

export default game.rules({
  join: (seat) => ({
    kind: seat.options.kart ? 'kart' : 'gunner',
    at: { x: seat.index * 10, y: 0 },
  }),
  commands: { restart: (_seat, _args, world) => world.startRound() },
  kinds: {
    gunner: {
      commands: {
        disarm(self) {
          self.ammo = 0;
        },
        put(self, { at, teleport }, world) {
          if (teleport) world.place(self, at);
          else self.pos = at;
        },
        carry(self, _args, world) {
          world.spawn('flag', self.pos, { carrier: self });
        },
        probe(self, { ago }, world) {
          const atTick = world.tick - ago;
          const { pos } = world.poseAt(self, atTick);
          const look = (options?: { atTick: number }) =>
            world.ray({ x: pos.x, y: -5 }, { x: 0, y: 1 }, 9, { kinds: 'gunner', ...options })
              ?.entity === self;
          console.log(Math.round((self.pos.x - pos.x) * 100) / 100, look({ atTick }), look());
        },
      },
    },
  },
});
