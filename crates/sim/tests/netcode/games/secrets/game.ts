// Every player brings a secret, and rules copy it into fields of each visibility.

import { defineGame, f } from 'tickroom';

export const game = defineGame({
  seats: 4,
  teams: ['red', 'blue'],
  rounds: {},
  options: { owner: f.f32(), team: f.f32(), results: f.f32(), host: f.f32() },
  shared: { deck: f.list(f.f32(), 2000, { visibility: 'host' }) },
  seat: { plan: f.map(f.f32(), 2000, { visibility: 'team' }) },
  kinds: {
    spy: {
      player: true,
      input: { x: f.held(), peek: f.press() },
      fields: {
        hand: f.list(f.f32(), 2000, { visibility: 'owner' }),
        orders: f.struct({ code: f.f32(), count: f.u16() }, { visibility: 'team' }),
        role: f.f32({ visibility: 'results' }),
      },
    },
    trap: { fields: { poison: f.f32({ visibility: 'owner' }) } },
  },
  commands: { finish: {}, restart: {}, defect: {}, fail: {} },
  effects: { whisper: { word: f.f32() }, shout: {}, nudge: {} },
});
