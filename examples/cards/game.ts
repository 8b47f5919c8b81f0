// What exists, and who may know it. Crazy Eights has no bodies, so it needs no steps.

import { defineGame, f } from 'tickroom';
import { PACK, SUITS } from './cards';

export const game = defineGame({
  seats: 4,
  rounds: { breakSeconds: 10 },
  bots: { keep: 4, names: ['Otto', 'Octavia', 'Huit', 'Ocho'] },
  tune: { handSize: 5, turnSeconds: 20, houseSeconds: 1.2 },
  shared: {
    deck: f.list(f.u8(), PACK.length, { visibility: 'host' }),
    deckSize: f.u8(),
    /** The pile is `top` and the cards that are `buried` under it. */
    top: f.u8(),
    buried: f.list(f.u8(), PACK.length),
    /** The suit to follow, which an eight may have changed. */
    suit: f.oneOf(...SUITS),
    /** From the deal until someone goes out. */
    inPlay: f.bit(),
    turn: f.struct({ seat: f.u8(), startedAt: f.tick(), hasDrawn: f.bit() }),
  },
  seat: {
    hand: f.list(f.u8(), PACK.length, { visibility: 'results' }),
    handSize: f.u8(),
    points: f.u32({ score: true }),
  },
  commands: {
    /** `suit` counts only with an eight. */
    play: { card: f.u8(), suit: f.oneOf(...SUITS) },
    draw: {},
    pass: {},
  },
  effects: { drew: { card: f.u8() }, played: { seat: f.u8() }, reshuffled: {} },
});
