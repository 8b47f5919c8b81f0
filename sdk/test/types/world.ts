// What a rule may do with entities, seats and the world, and the mistakes that it may make.

import type { Entity, EntityId, Seat, StepEntity, StepWorld, Vec, World } from 'tickroom';
import { same, type bare, type game } from './games';

type G = typeof game;

export function fields(runner: Entity<G, 'runner'>, coin: Entity<G, 'coin'>) {
  same<typeof runner.kind, 'runner'>(true);
  same<typeof runner.target, EntityId | null>(true);
  same<typeof runner.stance, 'up' | 'down'>(true);
  same<typeof runner.trail, Vec[]>(true);
  same<typeof runner.bag, Map<string, { count: number; worn: boolean }>>(true);
  same<typeof runner.seat, Seat<G>>(true);
  same<typeof coin.seat, undefined>(true);
  runner.target = coin.id;

  // @ts-expect-error Did you mean 'score'?
  runner.scor = 1;
  // @ts-expect-error Property 'score' does not exist
  coin.score = 1;
  // @ts-expect-error Type 'string' is not assignable to type 'number'
  runner.score = 'high';
  // @ts-expect-error Type '"left"' is not assignable
  runner.stance = 'left';
  // @ts-expect-error Type 'number' is not assignable to type 'EntityId
  runner.target = runner.score;
  // @ts-expect-error Cannot assign to 'x' because it is a read-only property
  runner.pos.x = 1;
  // @ts-expect-error Cannot assign to 'y' because it is a read-only property
  runner.trail[0]!.y = 1;
  // @ts-expect-error Cannot assign to 'id' because it is a read-only property
  runner.id = coin.id;
}

export function seats(seat: Seat<G>, loner: Seat<typeof bare>) {
  same<typeof seat.team, 'red' | 'blue'>(true);
  same<typeof loner.team, null>(true);
  seat.hand.push(seat.options.hat);
  seat.team = 'blue';
  if (seat.body?.kind === 'runner') seat.body.score += 1;

  // @ts-expect-error Type '"green"' is not assignable
  seat.team = 'green';
  // @ts-expect-error Did you mean 'hand'?
  seat.hands = [];
  // @ts-expect-error Property 'cape' does not exist
  seat.hand.push(seat.options.cape);
  // @ts-expect-error Cannot assign to 'body' because it is a read-only property
  seat.body = undefined;
}

export function names(world: World<G>, self: Entity<G, 'runner'>) {
  const coin = world.get(self.target, 'coin');
  same<typeof coin, Entity<G, 'coin'> | undefined>(true);
  const anything = world.get(self.target);
  same<typeof anything, Entity<G> | undefined>(true);
  const wall = world.sweep(self, self.vel)?.entity;
  same<typeof wall, undefined>(true);
  world.embody(self.seat, 'runner', self.pos, { target: coin ?? null, bag: { hat: { count: 2 } } });
  world.cancel(world.after(1, 'room', 'wake'));
  world.finish({ seats: [self.seat, world.seats] });
  world.finish({ teams: [['red', 'blue']] });

  // @ts-expect-error '"coins"' is not assignable to parameter of type '"coin" | "ghost" |
  world.all('coins');
  // @ts-expect-error Argument of type '"runner"' is not assignable
  world.spawn('runner');
  // @ts-expect-error Argument of type '"coin"' is not assignable
  world.embody(self.seat, 'coin');
  // @ts-expect-error Did you mean to write 'worth'?
  world.spawn('coin', self.pos, { wort: 1 });
  // @ts-expect-error 'worth' does not exist in type 'NothingDeclared'
  world.spawn('rock', self.pos, { worth: 1 });
  // @ts-expect-error '"pikup"' is not assignable to parameter of type '"dash" | "pickup"'
  world.emit('pikup', self.pos);
  // @ts-expect-error 'who' does not exist
  world.emit('pickup', self.pos, { who: self.id });
  // @ts-expect-error 'by' does not exist in type 'NothingDeclared'
  world.emit('dash', null, { by: self.id });
  // @ts-expect-error Argument of type '"hurt"' is not assignable
  world.send(self, 'hurt');
  // @ts-expect-error Type 'string' is not assignable to type 'number'
  world.sendArea('runner', self.pos, 3, 'hit', { damage: 'lots' });
  // @ts-expect-error Argument of type '"wak"' is not assignable
  world.after(1, self, 'wak');
  // @ts-expect-error Did you mean 'speed'?
  self.score = world.tune.sped;
  // @ts-expect-error Did you mean 'motto'?
  world.shared.moto = '';
  // @ts-expect-error Type '"green"' is not assignable
  world.finish({ teams: ['green'] });
  // @ts-expect-error Property 'refuse' does not exist on type 'World
  world.refuse('only a command can be refused');
  // @ts-expect-error Property 'command' does not exist on type 'World
  world.command('pass');
}

export function nothingDeclared(world: World<typeof bare>) {
  // @ts-expect-error Argument of type '"coin"' is not assignable
  world.all('coin');
  // @ts-expect-error Argument of type '"dash"' is not assignable
  world.emit('dash', null);
  // @ts-expect-error Property 'count' does not exist
  world.shared.count = 1;
}

declare function move(self: StepEntity<G, 'runner'>, world: StepWorld<G>): void;

export function aRuleMayCallWhatAStepCalls(self: Entity<G, 'runner'>, world: World<G>) {
  move(self, world);
}
