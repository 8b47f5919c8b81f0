// What a step may do, and the mistakes in steps.ts.

import { vec, type Input, type ReadonlyEntity, type StepEntity, type StepWorld } from 'tickroom';
import { bare, game, same } from './games';

type G = typeof game;

game.steps({
  runner(self, input, world) {
    same<typeof self, StepEntity<G, 'runner'>>(true);
    same<typeof world, StepWorld<G>>(true);
    same<typeof input, Input<G, 'runner'>>(true);
    same<typeof input, { readonly x: number; readonly y: number; readonly dash: boolean }>(true);

    self.pos = vec.scale(input, world.tune.speed);
    self.trail.push(self.pos);
    world.slide(self, input);
    const dropped = world.spawn('coin', self.pos, { worth: 2 });
    dropped.worth += 1;
    world.place(dropped, self.pos);

    // @ts-expect-error Property 'dahs' does not exist
    self.score = input.dahs;
    // @ts-expect-error Cannot assign to 'x' because it is a read-only property
    self.pos.x = 1;
    // @ts-expect-error Cannot assign to 'x' because it is a read-only property
    input.x = 1;

    const [other] = world.all('runner');
    if (!other) return;
    same<typeof other, ReadonlyEntity<G, 'runner'>>(true);
    world.send(other, 'hit', { by: self });
    // @ts-expect-error Cannot assign to 'score' because it is a read-only property
    other.score = 0;
    // @ts-expect-error Cannot assign to 'pos' because it is a read-only property
    other.pos = self.pos;
    // @ts-expect-error Property 'push' does not exist on type 'readonly Vec[]'
    other.trail.push(self.pos);
    // @ts-expect-error Property 'clear' does not exist on type 'ReadonlyMap
    other.bag.clear();
    // @ts-expect-error Property '[selfOrJustSpawned]' is missing
    world.slide(other, input);
    // @ts-expect-error Property '[selfOrJustSpawned]' is missing
    world.place(other, input);
    // @ts-expect-error Cannot assign to 'worth' because it is a read-only property
    world.ray(self.pos, input, 5, { kinds: 'coin' })!.entity!.worth = 0;
    // @ts-expect-error Cannot assign to 'motto' because it is a read-only property
    world.shared.motto = 'mine';
    // @ts-expect-error Cannot assign to 'team' because it is a read-only property
    self.seat.team = 'red';
    // @ts-expect-error Cannot assign to 'mood' because it is a read-only property
    self.seat.mood = 'calm';
    // @ts-expect-error Property 'options' does not exist
    self.score = self.seat.options.hat;

    // @ts-expect-error Property 'despawn' does not exist on type 'StepWorld
    world.despawn(self);
    // @ts-expect-error Property 'embody' does not exist on type 'StepWorld
    world.embody(self.seat, 'ghost');
    // @ts-expect-error Property 'after' does not exist on type 'StepWorld
    world.after(1, self, 'wake');
    // @ts-expect-error Property 'finish' does not exist on type 'StepWorld
    world.finish();
  },
});

// @ts-expect-error Did you mean to write 'runner'?
game.steps({ runer() {} });
game.steps({ coin: (self, world) => world.despawn(self) });
// @ts-expect-error 'runner' does not exist in type 'NothingDeclared'
bare.steps({ runner() {} });
