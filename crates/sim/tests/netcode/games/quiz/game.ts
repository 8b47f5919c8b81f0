// Players act by commands alone.
import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 4,
  shared: { asked: f.u16(), expired: f.u16() },
  seat: { votes: f.u8({ visibility: 'owner' }) },
  commands: { ask: {}, vote: {} },
  events: { expire: {} },
});
