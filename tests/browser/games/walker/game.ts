// One body on an endless line, with fields that tell a test what the host did.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 4,
  tune: { speed: 4 },
  kinds: {
    walker: {
      player: true,
      input: { x: f.held(), hop: f.press() },
      fields: { hops: f.u8(), lastMoved: f.tick(), distance: f.f32() },
    },
  },
  events: { hopped: {} },
  commands: { trip: {} },
  effects: { hop: { count: f.u8() }, cheer: { who: f.ref(), words: f.text(10) } },
});
