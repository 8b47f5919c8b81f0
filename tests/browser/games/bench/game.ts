import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 3,
  bots: { keep: 2 },
  options: { hat: f.oneOf('cap', 'crown') },
  kinds: {
    dot: {
      player: true,
      input: { x: f.held(), jump: f.press(), fire: f.pulse() },
      fields: { jumps: f.u8(), shots: f.list(f.u8(), 8) },
    },
  },
  shared: { secret: f.text(20, { visibility: 'host' }), roll: f.f32() },
  seat: { hand: f.list(f.u16(), 1000) },
  events: { ring: {} },
  commands: { play: { card: f.u16() }, crash: {}, spin: {} },
  effects: { played: { card: f.u16() }, rang: {} },
});
