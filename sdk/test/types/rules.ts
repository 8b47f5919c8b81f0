// The handlers of rules.ts: what they are given, what they may return, and what they may be called.

import { vec, type CommandWorld, type Entity, type EntityId, type Seat } from 'tickroom';
import { bare, game, same } from './games';

type G = typeof game;

game.rules({
  join(seat) {
    if (seat.away) return;
    return seat.driver === 'bot' ? { kind: 'ghost' } : { kind: 'runner', fields: { score: 1 } };
  },
  on: {
    hit(payload) {
      same<typeof payload, { readonly by: EntityId | null; readonly damage: number }>(true);
    },
  },
  commands: {
    play(seat, args, world) {
      same<typeof seat, Seat<G>>(true);
      same<typeof world, CommandWorld<G>>(true);
      if (!seat.body) return world.refuse('You are out.');
      world.despawn(seat.body);
      seat.hand = args.cards;
    },
  },
  kinds: {
    runner: {
      think(self, world) {
        world.command('play', { cards: self.seat.hand });
        // @ts-expect-error Argument of type '"fold"' is not assignable
        world.command('fold');
        const coin = world.nearest('coin', self.pos);
        if (!coin) return;
        return coin.worth > 1 ? { ...vec.unit(coin.pos), dash: true } : vec.unit(coin.pos);
      },
      commands: {
        pass(self) {
          same<typeof self, Entity<G, 'runner'>>(true);
        },
      },
    },
    ghost: { think: () => ({ x: true, boo: true }) },
    coin: {
      on: {
        hit(self, payload) {
          self.worth -= payload.damage;
          // @ts-expect-error Did you mean 'damage'?
          self.worth -= payload.damge;
        },
      },
    },
  },
});

game.rules({ join() {}, kinds: { runner: { think: () => ({}) }, ghost: { think() {} } } });

// @ts-expect-error Did you mean to write 'roundStart'?
game.rules({ roundstart() {} });
// @ts-expect-error Did you mean to write 'runner'?
game.rules({ kinds: { runer: {} } });
// @ts-expect-error 'update' does not exist
game.rules({ kinds: { runner: { update() {} } } });
// @ts-expect-error 'think' does not exist
game.rules({ kinds: { coin: { think() {} } } });
// @ts-expect-error 'hurt' does not exist
game.rules({ on: { hurt() {} } });
// @ts-expect-error 'hurt' does not exist
game.rules({ kinds: { coin: { on: { hurt() {} } } } });
// @ts-expect-error 'fold' does not exist
game.rules({ commands: { fold() {} } });
// @ts-expect-error 'fold' does not exist in type 'NothingDeclared'
bare.rules({ commands: { fold() {} } });

// @ts-expect-error Type '"coin"' is not assignable
game.rules({ join: () => ({ kind: 'coin' }) });
// @ts-expect-error 'pos' is not kind, at or fields
game.rules({ join: (seat, world) => ({ kind: 'runner', pos: world.pick(world.spots('a')) }) });
// @ts-expect-error 'scor' is not a field of runner
game.rules({ join: (seat) => ({ kind: 'runner', fields: { stance: 'up', scor: seat.index } }) });
// @ts-expect-error 'dahs' is not an input of runner
game.rules({ kinds: { runner: { think: (self) => ({ ...self.pos, dahs: true }) } } });
// @ts-expect-error 'dahs' is not an input of runner
game.rules({ kinds: { runner: { think: (self) => (self.score ? self.pos : { x: 1, dahs: 1 }) } } });
game.rules({
  kinds: {
    runner: { think: (self) => ({ dash: self.score > 0 }) },
    // @ts-expect-error 'dash' is not an input of ghost
    ghost: { think: (self) => ({ x: self.pos.x, dash: true }) },
  },
});
// @ts-expect-error Type 'number' is not assignable
game.rules({ kinds: { runner: { think: (self) => ({ dash: self.score }) } } });
