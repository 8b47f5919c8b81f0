// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';
import { COVER_SIZE, EYE_HEIGHT, WEAPONS } from './gear';

export const game = defineGame({
  seats: 8,
  dimensions: 3,
  tickRate: 30,
  map: './map.json',
  historySeconds: 0.5,
  rounds: { seconds: 180, breakSeconds: 8 },
  bots: { keep: 5, names: ['Rivet', 'Sprocket', 'Gasket', 'Widget', 'Dynamo'] },
  tune: { speed: 7, grip: 70, airGrip: 20, gravity: 22, jump: 8, padJump: 17, respawnSeconds: 3 },
  kinds: {
    fighter: {
      player: true,
      body: {
        capsule: { radius: 0.4, height: 1.8 },
        character: { stepHeight: 0.4 },
        solid: true,
        regions: {
          head: { at: [0, EYE_HEIGHT, 0], sphere: 0.3 },
          body: { at: [0, -0.25, 0], capsule: { radius: 0.42, height: 1.3 } },
        },
      },
      input: {
        x: f.held(),
        z: f.held(),
        yaw: f.angle(),
        pitch: f.angle(),
        jump: f.press(),
        // The press catches the briefest click, with its exact aim. The bit keeps the fire going.
        fire: f.press(),
        firing: f.bit(),
        reload: f.press(),
        select: f.pulse(),
      },
      fields: {
        health: f.u8({ init: 100 }),
        healsAt: f.tick({ visibility: 'host' }),
        pitch: f.angle({ smooth: true }),
        grounded: f.bit(),
        weapon: f.u8(),
        ammo: f.list(f.u8(), WEAPONS.length, {
          init: WEAPONS.map((weapon) => weapon.clip),
          visibility: 'owner',
        }),
        reloading: f.bit(),
        loadedAt: f.tick({ visibility: 'owner' }),
        readyAt: f.tick({ visibility: 'owner' }),
        mind: f.struct(
          { goal: f.vec3(), givesUpAt: f.tick(), watchedSeconds: f.fix() },
          { visibility: 'host' },
        ),
      },
    },
    rocket: { body: { sphere: 0.12 } },
    cover: {
      body: { box: COVER_SIZE, solid: true, turns: true },
      fields: { builder: f.u8(), health: f.fix({ init: 150 }) },
    },
  },
  seat: { kills: f.u16({ score: true }), deaths: f.u16(), ready: f.bit(), spawnsAt: f.tick() },
  commands: { play: {} },
  // In events and effects, `by` and `victim` are seats' indexes, since a rocket can outlive a body.
  events: {
    bullet: { by: f.u8(), from: f.vec3(), head: f.bit() },
    blast: { by: f.u8(), from: f.vec3() },
  },
  effects: {
    shot: { by: f.u8(), normal: f.dir3(), struck: f.oneOf('air', 'map', 'cover', 'body', 'head') },
    launch: { by: f.u8() },
    boom: {},
    build: { by: f.u8() },
    shatter: { by: f.u8() },
    reload: {},
    jump: { pad: f.bit() },
    land: { by: f.u8(), speed: f.fix() },
    hurt: { victim: f.u8(), from: f.vec3(), splash: f.bit() },
    kill: { by: f.u8(), victim: f.u8(), cause: f.oneOf('rifle', 'headshot', 'rocket', 'fall') },
  },
});
