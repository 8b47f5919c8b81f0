// Shots, rockets, walls and karts: everything that a step can do ahead of the host.

import { defineGame, f } from 'tickroom';

const input = { x: f.held(), y: f.held(), aim: f.angle(), act: f.pulse() };

export const SHOOT = 0;
export const ROCKET = 1;
export const BUILD = 2;

export const game = defineGame({
  seats: 4,
  tickRate: 20,
  map: './map.json',
  historySeconds: 1,
  options: { kart: f.bit() },
  kinds: {
    gunner: {
      player: true,
      body: { circle: 0.5 },
      input,
      fields: { ammo: f.u16({ init: 60000, visibility: 'owner' }), acts: f.list(f.u8(), 8) },
    },
    kart: { player: true, body: { circle: 0.5 }, input, predict: 'forward' },
    rocket: { fields: { age: f.u8() } },
    wall: { fields: { paint: f.list(f.u8(), 4) } },
    flag: { fields: { carrier: f.ref() }, attach: { to: 'carrier', offset: { x: -1, y: 0 } } },
  },
  commands: {
    disarm: {},
    put: { at: f.vec(), teleport: f.bit() },
    carry: {},
    probe: { ago: f.f32() },
    restart: {},
  },
  effects: { shot: { hit: f.ref() }, boom: {} },
});
