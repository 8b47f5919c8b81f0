import { game } from './game';

export default game.rules({
  start(world) {
    world.shared.secret = 'é🙂';
    world.shared.roll = world.random();
  },
  join: () => ({ kind: 'dot' }),
  on: { ring: (_, world) => world.emit('rang', null) },
  commands: {
    play(seat, { card }, world) {
      if (!seat.hand.includes(card)) return world.refuse('You do not hold that card.');
      seat.hand.splice(seat.hand.indexOf(card), 1);
      world.emit('played', { x: 1, y: 2 }, { card });
    },
    crash() {
      throw new Error('Boom');
    },
    spin(_, __, world) {
      for (;;) world.random();
    },
  },
});
