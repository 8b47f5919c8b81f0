// What exists. Every type in the other files is inferred from this.

import { defineGame, f } from 'tickroom';

const sort = f.oneOf('shambler', 'runner', 'brute');
/** In the order of the map's `posts`. */
export const POSTS = ['west', 'north', 'east', 'south'] as const;
const post = f.oneOf(POSTS);
const mix = f.oneOf(['mixed', 'runners', 'brutes'], {
  about: 'Runners are fast and frail. Brutes break barricades.',
});

export const game = defineGame({
  seats: 9,
  map: './map.json',
  precision: 1 / 64,
  rounds: { breakSeconds: 10 },
  records: true,
  mergeSaves: { 'server:slain': 'sum', 'server:bestWave': 'larger', gore: 'newer' },
  mergeStats: { blasts: 'sum' },
  bots: { keep: 4, names: ['Ash', 'Flint', 'Ember', 'Wick'] },
  whileAway: 'think',
  chat: 'text',
  votes: { skill: true },
  ai: {
    about:
      'Heroes hold a walled yard against ever larger waves of mobs. The round ends when all have fallen.',
    companions: 1,
    names: ['Sage'],
    goals: {
      follow: {
        about: 'Stay beside a friend and cover them.',
        args: { who: f.ref({ from: 'friends' }) },
      },
      revive: {
        about: 'Help a fallen friend up. This matters most.',
        args: { who: f.ref({ from: 'fallen' }) },
      },
      hold: { about: 'Defend a post.', args: { post }, when: 'standing' },
      hunt: { about: 'Go after the mobs until none is left.', when: 'mobs' },
    },
    lines: {
      agree: { text: 'On it.' },
      coming: { text: 'Hold on, {who}!', args: { who: f.ref({ from: 'fallen' }) } },
      swarm: { text: 'They are massing at the {post} post!', args: { post }, when: 'mobs' },
      down: { text: 'I am down. Somebody help me up!', when: 'down' },
    },
    asks: {
      follow: { label: 'Follow me', when: 'standing' },
      revive: { label: 'Revive {who}', args: { who: f.ref({ from: 'fallen' }) } },
      hunt: { label: 'Hunt', when: 'mobs' },
      hold: { label: 'Hold {post}', args: { post }, when: 'standing' },
    },
    rethinkOn: ['fallen', 'standing', 'wave'],
    questions: {
      nextWave: {
        about:
          'You are the director. Plan the next wave so that the heroes are stretched, but not crushed.',
        state: {
          wave: f.u16(),
          standing: f.u8(),
          fallen: f.u8(),
          meanHealth: f.u8(),
          mobsLeft: f.u16(),
        },
        picks: {
          mix,
          breather: f.bit({ about: 'Give them ten more seconds before it.' }),
          pressure: f.u8({ min: 1, max: 5, init: 3, about: 'Its size. 3 is the usual.' }),
        },
      },
    },
  },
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
  shared: {
    wave: f.u16(),
    nextWave: f.tick(),
    unborn: f.u16(),
    /** The director's plan for the wave that comes next, and the mix of the one that is being born. */
    plan: f.struct({ mix: f.oneOf(mix.values), pressure: f.u8({ init: 3 }) }),
    mix: f.oneOf(mix.values),
  },
  events: { hit: { by: f.ref(), damage: f.u8() }, plan: { wave: f.u16() } },
  effects: { shot: { to: f.vec() }, blast: {}, slain: { sort }, broken: {}, revived: {} },
});
