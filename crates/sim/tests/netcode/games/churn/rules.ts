import { vec } from 'tickroom';
import { game } from './game';

const WORDS = ['', 'é', 'zebra', '😀', '__proto__', '10', '9'];

export default game.rules({
  join: (_seat, world) => ({ kind: 'rover', at: world.pick(world.spots('start')) }),
  roundStart(world) {
    for (const rover of world.all('rover')) world.place(rover, world.pick(world.spots('start')));
    world.after(2, 'room', 'shuffle');
  },
  roundOver(world) {
    const best = world.round.results[0];
    for (const seat of world.seats) if (seat.index === best.seat) seat.wins += 1;
  },
  tick(world) {
    const { deck, stock } = world.shared;
    const word = world.pick(WORDS);
    const roll = world.random();
    if (roll < 0.3 && deck.length < 40) {
      deck.splice(Math.floor(roll * 30), 0, {
        suit: 'green',
        rank: roll * 900,
        note: word.slice(0, 8),
      });
    } else if (roll < 0.5) {
      stock.set(word, (stock.get(word) ?? 0) - Math.exp(roll * 20));
    } else if (roll < 0.6) {
      stock.delete(word);
    } else if (roll < 0.7) {
      world.shared.motto = word + world.tick;
    } else if (roll < 0.9 && deck.length > 0) {
      const { marks } = world.pick(deck);
      if (marks.length === 4) marks.shift();
      marks.push(roll * 400 - 300);
    } else if (roll > 0.98) {
      deck.length = 0;
      throw new Error('this tick is undone');
    }
  },
  on: {
    shuffle(_payload, world) {
      world.shared.deck.sort((a, b) => (a.rank % 7) - (b.rank % 7));
    },
  },
  commands: {
    respawn(seat, _args, world) {
      world.embody(seat, 'rover', world.pick(world.spots('start')));
    },
  },
  kinds: {
    rover: {
      think(self, world) {
        const prey = world.nearest('rover', self.pos, { except: self });
        const way = prey ? vec.sub(prey.pos, self.pos) : self.pos;
        if (world.random() < 0.05) world.command(world.random() < 0.9 ? 'draw' : 'respawn');
        const clear = !world.ray(self.pos, way, vec.length(way));
        return { ...vec.rotate(way, 1), aim: vec.angle(way), fire: clear && world.random() < 0.1 };
      },
      on: {
        burn(self, { heat }, world) {
          self.heat += heat;
          world.cancel(self.fuse);
          self.fuse = world.after(1, 'room', 'shuffle');
        },
      },
      commands: {
        draw(self, _args, world) {
          const card = world.shared.deck.pop();
          if (!card) return world.refuse('the deck is empty');
          if (self.hand.length === 6) self.hand.shift();
          self.hand.push(card);
        },
      },
    },
    spark: {
      tick(self, world) {
        const path = vec.scale(self.vel, world.dt);
        const hit = world.sweep(self, path, { kinds: 'rover' });
        self.mass += Math.cbrt(Math.hypot(path.x, path.y));
        if (!hit || hit.entity?.id === self.owner) {
          world.slide(self, path);
          if (world.tick - self.born < 30) return;
        }
        const owner = world.get(self.owner, 'rover');
        if (owner && hit?.entity) owner.score += 1;
        world.sendArea('rover', self.pos, 3, 'burn', { heat: self.mass });
        world.emit('flash', self.pos, { text: world.pick(WORDS).slice(0, 8) });
        world.despawn(self);
      },
    },
  },
});
