// The declarations that say how a room outlives trouble, and `migrate`.

import { defineGame, type OldEntity, type Vec, type World } from 'tickroom';
import { game, same } from './games';

defineGame({
  seats: 2,
  holdSeconds: 30,
  whileAway: 'think',
  afterHold: 'bot',
  saveSeconds: 5,
  lifetime: 'persistent',
  precision: 1 / 16,
});

// @ts-expect-error Type '"bot"' is not assignable to type '"idle" | "think"'
defineGame({ seats: 2, whileAway: 'bot' });
// @ts-expect-error Type '"think"' is not assignable to type '"bot" | "leave"'
defineGame({ seats: 2, afterHold: 'think' });
// @ts-expect-error Did you mean '"persistent"'?
defineGame({ seats: 2, lifetime: 'persistant' });
// @ts-expect-error Did you mean to write 'saveSeconds'?
defineGame({ seats: 2, saveSecond: 5 });
// @ts-expect-error Type 'string' is not assignable to type 'number'
defineGame({ seats: 2, precision: 'fine' });

game.rules({
  migrate(world, old) {
    same<typeof world, World<typeof game>>(true);
    if (old.has('shared.slogan')) world.shared.motto = old.get<string>('shared', 'slogan');
    for (const seat of world.seats) seat.hand = old.get<number[]>(seat, 'cards');
    for (const runner of world.all('runner')) runner.score = old.get(runner, 'points');
    for (const gem of old.all('gem')) {
      same<typeof gem, OldEntity>(true);
      same<typeof gem.pos, Vec>(true);
      world.spawn('coin', gem.pos, { worth: old.get<number>(gem, 'carats') });
      // @ts-expect-error Property 'carats' does not exist
      console.log(gem.carats);
    }
    old.drop('events.tremor');

    const bank = old.get('shared', 'bank');
    // @ts-expect-error 'bank' is of type 'unknown'
    console.log(bank + 1);
    // @ts-expect-error Argument of type '"room"' is not assignable
    old.get('room', 'bank');
  },
});
