// What is true: damage, deaths and scores. Runs only on the host.

import { vec3, type Entity, type Seat, type Vec3, type World } from 'tickroom';
import { think } from './bots';
import { game } from './game';
import { BLAST_RADIUS } from './gear';

type Fighter = Entity<typeof game, 'fighter'>;
type Arena = World<typeof game>;

interface Attack {
  by: number;
  from: Vec3;
  cause: 'rifle' | 'headshot' | 'rocket' | 'fall';
}

const DAMAGE = { body: 14, head: 34, blast: 90 };
/** The metres a second at which the middle of a blast throws a fighter. */
const KNOCKBACK = 14;
/** The health that cover loses each second, so that the arena clears itself. */
const COVER_DECAY = 7;

export default game.rules({
  commands: {
    play(seat) {
      seat.ready = true;
    },
  },

  roundStart(world) {
    for (const cover of world.all('cover')) world.despawn(cover);
    for (const seat of world.seats) {
      seat.kills = seat.deaths = 0;
      if (seat.body) spawn(seat, world);
    }
  },

  tick(world) {
    for (const seat of world.seats) {
      const playing = seat.ready || seat.driver === 'bot';
      if (playing && !seat.body && world.tick >= seat.spawnsAt) spawn(seat, world);
    }
  },

  kinds: {
    fighter: {
      think,

      tick(self, world) {
        if (self.health < 100 && world.tick >= self.healsAt) self.health += 1;
        if (!world.inZone('abyss', self.pos)) return;
        die(self, { by: self.seat.index, from: self.pos, cause: 'fall' }, world);
      },

      on: {
        bullet(self, { by, from, head }, world) {
          const cause = head ? 'headshot' : 'rifle';
          hurt(self, head ? DAMAGE.head : DAMAGE.body, { by, from, cause }, world);
        },

        blast(self, { by, from }, world) {
          const away = vec3.sub(self.pos, from);
          const distance = vec3.length(away);
          if (world.ray(from, away, distance, { where: ({ kind }) => kind === 'cover' })) return;

          const force = 1 - distance / BLAST_RADIUS;
          self.vel = vec3.addScaled(self.vel, vec3.unit(away), force * KNOCKBACK);
          // One's own rocket hurts less, which makes a rocket jump worth its price.
          const share = by === self.seat.index ? 0.3 : 1;
          hurt(self, Math.ceil(force * share * DAMAGE.blast), { by, from, cause: 'rocket' }, world);
        },
      },
    },

    cover: {
      tick(self, world) {
        self.health -= COVER_DECAY * world.dt;
        if (self.health > 0) return;
        world.emit('shatter', self.pos, { by: self.builder });
        world.despawn(self);
      },

      on: {
        bullet(self) {
          self.health -= DAMAGE.body;
        },
        blast(self) {
          self.health -= DAMAGE.blast;
        },
      },
    },
  },
});

/** Gives a seat a new body, at the start that is furthest from everyone. */
function spawn(seat: Seat<typeof game>, world: Arena): void {
  function clearance(at: Vec3): number {
    const nearest = world.nearest('fighter', at);
    return nearest ? vec3.distance(nearest.pos, at) : 0;
  }
  const [safest] = world.spots('start').toSorted((a, b) => clearance(b) - clearance(a));
  world.embody(seat, 'fighter', safest);
}

function hurt(self: Fighter, damage: number, attack: Attack, world: Arena): void {
  if (world.round.phase !== 'live') return;
  self.health = Math.max(0, self.health - damage);
  self.healsAt = world.tick + world.ticks(5);

  const { by, from, cause } = attack;
  const to = [self.seat, seatAt(by, world)];
  world.emit(
    'hurt',
    self.pos,
    { victim: self.seat.index, from, splash: cause === 'rocket' },
    { to },
  );
  if (self.health === 0) die(self, attack, world);
}

function die(self: Fighter, { by, cause }: Attack, world: Arena): void {
  const killer = seatAt(by, world);
  if (killer && killer !== self.seat) killer.kills += 1;
  self.seat.deaths += 1;
  self.seat.spawnsAt = world.tick + world.ticks(world.tune.respawnSeconds);
  world.emit('kill', self.pos, { by, victim: self.seat.index, cause });
  world.despawn(self);
}

function seatAt(index: number, world: Arena): Seat<typeof game> | undefined {
  return world.seats.find((seat) => seat.index === index);
}
