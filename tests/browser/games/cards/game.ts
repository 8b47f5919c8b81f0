// Two players each lay a card, and the higher wins. Notes on the table carry nested values.

import { defineGame, f } from 'tickroom';

const card = f.struct({ rank: f.u8(), suit: f.oneOf('suns', 'moons') });
const back = f.oneOf('red', 'blue');
const key = f.text(10);
const note = { text: f.text(40), marks: f.list(f.vec(), 4), weight: f.fix({ init: 1 }) };

export const game = defineGame({
  seats: 2,
  teams: ['day', 'night'],
  rounds: { minPlayers: 2 },
  options: { back },
  seat: { hand: f.list(card, 3), back, laid: f.u8({ score: true }) },
  shared: {
    turns: f.u8(),
    pile: f.list(card, 6),
    counted: f.list(f.i32(), 100),
    notes: f.map(f.struct(note), 8),
  },
  commands: {
    play: { index: f.u8() },
    cheat: {},
    count: { number: f.i32() },
    note: { key, ...note },
    mark: { key, at: f.vec() },
    erase: { key },
  },
});
