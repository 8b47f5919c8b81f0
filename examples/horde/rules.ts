// What is true. Runs only on the host.

import type { Seat, World } from 'tickroom';
import { think } from './bots';
import { floor, view } from './companion';
import { consultDirector, questions } from './director';
import { game } from './game';
import { hunt, spawnMob } from './mobs';

type Room = World<typeof game>;

const WAVE_SECONDS = 40;
/** How far into a wave the director is asked about the next. */
const PLANNING_SECONDS = 15;
const BIRTHS_A_TICK = 10;

function startOf(seat: Seat<typeof game>, world: Room) {
  const starts = world.spots('start');
  return starts[seat.index % starts.length];
}

/** A wave comes when its time is up, or soon after the last one has been beaten. */
function runWaves(world: Room): void {
  const { shared, tune } = world;
  const alive = world.all('mob').length;
  if (alive + shared.unborn < 15) {
    shared.nextWave = Math.min(shared.nextWave, world.tick + world.ticks(4));
  }
  if (world.tick >= shared.nextWave) {
    shared.wave += 1;
    shared.unborn += shared.wave * tune.waveGrowth * (0.4 + 0.2 * shared.plan.pressure);
    shared.mix = shared.plan.mix;
    shared.plan = { mix: 'mixed', pressure: 3 };
    world.after(PLANNING_SECONDS, 'room', 'plan', { wave: shared.wave });
    shared.nextWave = world.tick + world.ticks(WAVE_SECONDS);
    for (const seat of world.seats) seat.bestWave = Math.max(seat.bestWave, shared.wave);
  }
  const births = Math.max(0, Math.min(BIRTHS_A_TICK, shared.unborn, tune.mostMobs - alive));
  for (let born = 0; born < births; born++) spawnMob(world);
  shared.unborn -= births;
}

export default game.rules({
  join: (seat, world) => ({ kind: 'hero', at: startOf(seat, world) }),

  roundStart(world) {
    world.shared.wave = 0;
    world.shared.unborn = 0;
    world.shared.plan = { mix: 'mixed', pressure: 3 };
    world.shared.nextWave = world.tick + world.ticks(3);
    for (const mob of world.all('mob')) world.despawn(mob);
    for (const barricade of world.all('barricade')) world.despawn(barricade);
    for (const seat of world.seats) {
      seat.kills = 0;
      world.embody(seat, 'hero', startOf(seat, world));
    }
  },

  tick(world) {
    if (world.round.phase !== 'live') return;
    if (world.all('hero').length === 0) world.finish();
    else runWaves(world);
  },

  on: {
    plan({ wave }, world) {
      if (world.round.phase === 'live' && wave === world.shared.wave) consultDirector(world);
    },
  },

  questions,

  kinds: {
    hero: {
      think,
      view,
      floor,
      tick(self, world) {
        const isRested = world.tick > self.hurtAt + world.ticks(3);
        if (self.health === 0) world.embody(self.seat, 'fallen', self.pos);
        else if (isRested && self.health < 100 && world.tick % 4 === 0) self.health += 1;
      },
    },

    fallen: {
      view,
      floor,
      tick(self, world) {
        const helper = world.nearest('hero', self.pos, { within: 2 });
        const change = world.dt / world.tune.reviveSeconds;
        self.revived = Math.max(0, self.revived + (helper ? change : -change));
        if (self.revived < 1) return;
        world.emit('revived', self.pos);
        world.embody(self.seat, 'hero', self.pos, { health: 60, hurtAt: world.tick });
      },
    },

    mob: {
      tick: hunt,
      on: {
        hit(self, { by, damage }, world) {
          self.health = Math.max(0, self.health - damage);
          if (self.health > 0) return;
          const hero = world.get(by, 'hero');
          if (hero) {
            hero.seat.kills += 1;
            hero.seat.slain += 1;
          }
          world.emit('slain', self.pos, { sort: self.sort });
          world.despawn(self);
        },
      },
    },

    barricade: {
      // It rots in less than a minute, so nobody stays walled in.
      tick(self, world) {
        self.health = Math.max(0, self.health - 1);
        if (self.health > 0) return;
        world.emit('broken', self.pos);
        world.despawn(self);
      },
    },
  },
});
