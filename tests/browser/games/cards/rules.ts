import { game } from './game';

export default game.rules({
  join(seat) {
    const suit = seat.team === 'day' ? 'suns' : 'moons';
    seat.hand = [1, 2, 3].map((rank) => ({ rank: rank + seat.index, suit }));
    seat.back = seat.options.back;
  },
  commands: {
    play(seat, { index }, world) {
      // Written before the checks, so that a refusal has something to undo.
      const player = world.seats[world.shared.turns++ % 2];
      if (player !== seat) return world.refuse(`It is ${player.name}'s turn.`);
      if (index >= seat.hand.length) return world.refuse('You hold no such card.');
      const [card] = seat.hand.splice(index, 1);
      world.shared.pile.push(card);
      seat.laid = card.rank;
      if (world.shared.pile.length === 2) world.finish();
    },
    cheat(seat, args, world) {
      world.shared.pile.push({ rank: 14, suit: 'suns' });
      throw new Error('an ace up the sleeve');
    },
    count(seat, { number }, world) {
      world.shared.counted.push(number);
    },
    note(seat, { key, ...note }, world) {
      world.shared.notes.set(key, note);
    },
    mark(seat, { key, at }, world) {
      world.shared.notes.get(key)?.marks.push(at);
    },
    erase(seat, { key }, world) {
      world.shared.notes.delete(key);
    },
  },
});
