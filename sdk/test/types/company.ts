// AI seats, questions, chat and votes.

import { defineGame, f } from 'tickroom';
import type { Room } from '../../../sdk/src/client/types';

const gate = f.oneOf('north', 'south');
const game = defineGame({
  chat: 'text',
  votes: { skill: true, snack: { question: 'Which?', options: ['figs', 'nuts'] } },
  kinds: { hero: { player: true } },
  ai: {
    goals: { guard: { args: { gate } }, rest: {} },
    lines: { hi: { text: 'Hi' } },
    asks: { come: { label: 'Come' } },
    questions: { pace: { about: 'How hard?', state: { wave: f.u8() }, picks: { gate } } },
  },
});

game.rules({
  chat: (seat, { text }) => (text === 'secret' ? [seat] : 'team'),
  tick(world) {
    world.ask('pace', { wave: 1 }).toFixed();
    world.callVote('snack');
    world.shared.botSkill satisfies 'easy' | 'normal' | 'hard';
    // @ts-expect-error not assignable to parameter of type '"pace"'
    world.ask('race', { wave: 1 });
  },
  on: {
    vote: (result) =>
      result.topic === 'snack' && (result.choice satisfies 'figs' | 'nuts' | 'none'),
  },
  questions: {
    pace: {
      floor: ({ wave }) => ({ gate: wave > 3 ? 'north' : 'south' }),
      settled: ({ picks }) => picks.gate satisfies 'north' | 'south',
    },
  },
  kinds: {
    hero: {
      view: (self) => ({ x: self.pos.x }),
      floor: (_self, ask) => (ask?.name === 'come' ? { goal: { name: 'rest' } } : {}),
      think(self, world) {
        const { goal } = self.seat;
        if (goal.name === 'guard' && goal.args.gate === 'north') world.goalDone();
        // @ts-expect-error 'gate' does not exist
        if (goal.name === 'rest') console.log(goal.args.gate);
      },
    },
  },
});

// @ts-expect-error '"dance"' is not assignable
game.rules({ kinds: { hero: { floor: () => ({ goal: { name: 'dance' } }) } } });
// @ts-expect-error not assignable to type
defineGame({ ai: { lines: { free: { text: '{words}', args: { words: f.text(20) } } } } });

declare const room: Room<typeof game>;
room.on('goal', (goal) => goal.name === 'guard' && goal.args.gate.length);
room.on('say', ({ text, seat }) => [text.length, seat.toFixed()]);
await room.ask(room.askButtons()[0]!);
await room.castVote('figs');
// @ts-expect-error not assignable to parameter
await room.callVote('rematch');
