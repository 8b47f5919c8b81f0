// A world that is wider than a player sees, with a kind for each way of being sent.
import { defineGame, f } from 'tickroom';

const spot = { x: f.f32(), y: f.f32() };

export const game = defineGame({
  seats: 300,
  view: { radius: 20 },
  historySeconds: 1,
  teams: ['red', 'blue'],
  rounds: { minPlayers: 1 },
  kinds: {
    walker: {
      player: true,
      body: { circle: 0.5 },
      input: { x: f.held(), y: f.held(), speed: f.u8({ init: 6 }), fire: f.press() },
      fields: {
        score: f.u16({ score: true }),
        purse: f.u16({ visibility: 'owner' }),
        plan: f.u16({ visibility: 'team' }),
      },
    },
    tree: {
      fields: { age: f.u16(), rings: f.list(f.u8(), 4000), sap: f.u16({ visibility: 'host' }) },
    },
    bird: { fields: { flaps: f.u16() } },
    wall: { body: { box: [1, 120], solid: true } },
    crate: { body: { circle: 1, solid: true } },
    beacon: { seen: 'always' },
    arrow: { fields: { left: f.u8({ init: 40 }) } },
  },
  shared: { stirring: f.bit(), still: f.bit() },
  commands: {
    put: spot,
    sow: { ...spot, kind: f.u8(), count: f.u16(), spread: f.f32() },
    earn: { points: f.u16() },
    ring: { ...spot, within: f.f32(), count: f.u16() },
    grow: { rings: f.u16(), sap: f.u16() },
    set: { stirring: f.bit(), still: f.bit() },
    die: {},
    finish: {},
  },
  effects: { chime: {} },
});
