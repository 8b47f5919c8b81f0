import { game } from './game';

export default game.rules({
  join(seat, world) {
    const { owner, results } = seat.options;
    world.spawn('trap', { x: 0, y: 0 }, { poison: owner }, { owner: seat });
    return { kind: 'spy', at: { x: seat.index * 10, y: 0 }, fields: { role: results } };
  },
  commands: {
    finish: (_seat, _args, world) => world.finish(),
    restart: (_seat, _args, world) => world.startRound(),
    defect(seat) {
      seat.team = seat.team === 'red' ? 'blue' : 'red';
    },
    fail(_seat, _args, world) {
      throw new Error(`the deck is ${world.shared.deck.slice(0, 3)}`);
    },
  },
  kinds: {
    spy: {
      // When a secret changes depends on the secret too.
      tick(self, world) {
        const { owner, team, host } = self.seat.options;
        const due = (secret: number) =>
          secret !== 0 && world.tick % (2 + (Math.floor(secret) % 5)) === 0;
        if (due(owner)) {
          for (let n = 0; n < (owner > 2000 ? 100 : 1); n++) self.hand = [owner, world.tick + n];
          world.emit('whisper', null, { word: owner }, { to: self });
        }
        if (due(team)) {
          self.orders = { code: team, count: self.orders.count + 1 };
          self.seat.plan.set(`${world.tick % 7}`, team);
        }
        if (due(host)) world.shared.deck.push(host);
        if (self.seat.index === 0) {
          world.emit('shout', self.pos, {}, { within: 15 });
          world.emit('nudge', self.pos, {}, { within: 25, to: world.seats.slice(2) });
        }
      },
    },
  },
});
