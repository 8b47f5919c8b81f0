import { game } from './game';

export default game.rules({
  start(world) {
    for (const x of [-7, 1, 7]) {
      world.spawn('crate', { x, y: 5, z: 6 }).vel = { x: 3, y: 0, z: x };
    }
  },
  join: (seat) => ({
    kind: seat.options.ghost ? 'ghost' : 'walker',
    at: { x: -4 * seat.index, y: 0, z: 0 },
  }),
  tick(world) {
    const cover = world.all('cover');
    if (cover.length > 12) world.despawn(world.pick(cover));
  },
  commands: {
    home(seat, _, world) {
      if (seat.body) world.place(seat.body, { x: 0, y: 1, z: -9 });
    },
  },
});
