import { defineGame, f } from 'tickroom';

/** A 3D yard with one of each sort of solid. A ghost goes where its browser says. */
export const game = defineGame({
  seats: 4,
  dimensions: 3,
  map: './map.json',
  historySeconds: 1,
  options: { ghost: f.bit() },
  kinds: {
    walker: {
      player: true,
      body: {
        capsule: { radius: 0.4, height: 1.8 },
        character: true,
        regions: {
          head: { at: [0, 0.65, 0], sphere: 0.25 },
          chest: { box: [0.9, 0.8, 0.4] },
        },
      },
      input: { x: f.held(), z: f.held(), yaw: f.angle(), jump: f.press(), build: f.press() },
      fields: { grounded: f.bit(), sees: f.vec3() },
    },
    ghost: { player: true, body: { sphere: 0.5, move: 'owner', maxSpeed: 8 } },
    cover: { body: { box: [3, 1.2, 0.3], solid: true, turns: true } },
    crate: { body: { box: [0.5, 0.3, 0.4] } },
  },
  commands: { home: {} },
  effects: { land: { speed: f.fix() } },
});
