import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 4,
  holdSeconds: 5,
  kinds: {
    walker: {
      player: true,
      body: { circle: 0.5 },
      input: { x: f.held(), aim: f.angle(), jump: f.press() },
      fields: {
        jumps: f.u16(),
        steps: f.u32(),
        luck: f.f32(),
        glow: f.fix({ smooth: true }),
        trail: f.list(f.u32(), 1000),
      },
    },
  },
  shared: { log: f.list(f.u16(), 1000), points: f.list(f.vec(), 30000) },
  commands: {
    note: { value: f.u16() },
    teleport: { x: f.f32() },
    shove: { x: f.f32() },
    draw: { count: f.u16() },
    shine: { glow: f.fix() },
  },
  effects: { jumped: { by: f.ref() } },
});
