// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';

const sort = f.oneOf('shambler', 'runner', 'brute');

export const game = defineGame({
  seats: 8,
  map: './map.json',
  precision: 1 / 64,
  rounds: { breakSeconds: 10 },
  records: true,
  mergeSaves: { 'server:slain': 'sum', 'server:bestWave': 'larger', gore: 'newer' },
  mergeStats: { blasts: 'sum' },
  bots: { keep: 4, names: ['Ash', 'Flint', 'Ember', 'Wick'] },
  whileAway: 'think',
  tune: {
    speed: 5.5,
    blastRadius: 4.5,
    blastSeconds: 8,
    buildSeconds: 4,
    reviveSeconds: 2,
    waveGrowth: 250,
    mostMobs: 1000,
  },
  kinds: {
    hero: {
      player: true,
      body: { circle: 0.45 },
      input: {
        x: f.held(),
        y: f.held(),
        aim: f.angle(),
        fire: f.held(),
        blast: f.press(),
        build: f.press(),
      },
      fields: {
        health: f.u8({ init: 100 }),
        hurtAt: f.tick(),
        shotReady: f.tick(),
        blastReady: f.tick(),
        buildReady: f.tick(),
      },
    },
    // A kind of its own, so that mobs who hunt 'hero' pass it by.
    fallen: { player: true, fields: { revived: f.fix({ smooth: true }) } },
    mob: { body: { circle: 0.4 }, fields: { sort, health: f.u8({ visibility: 'host' }) } },
    barricade: {
      body: { box: [0.5, 3.4], solid: true, turns: true },
      fields: { health: f.u16({ init: 1000 }) },
    },
  },
  seat: {
    kills: f.u32({ score: true }),
    // These two are the player's for good, and only rules can change them.
    slain: f.u32({ saved: true }),
    bestWave: f.u16({ saved: true }),
  },
  shared: { wave: f.u16(), nextWave: f.tick(), unborn: f.u16() },
  events: { hit: { by: f.ref(), damage: f.u8() } },
  effects: { shot: { to: f.vec() }, blast: {}, slain: { sort }, broken: {}, revived: {} },
});
