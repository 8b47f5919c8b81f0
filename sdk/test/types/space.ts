// A 3D game's points, and what casts find.

import { defineGame, f, vec, vec3, type Vec3 } from 'tickroom';
import type { Room } from '../../../sdk/src/client/types';
import { same } from './games';

const game = defineGame({
  seats: 2,
  dimensions: 3,
  kinds: {
    hero: {
      player: true,
      body: {
        capsule: { radius: 0.4, height: 1.8 },
        character: { stepHeight: 0.4 },
        regions: { head: { at: [0, 0.6, 0], sphere: 0.2 }, chest: { box: [1, 1, 1] } },
      },
      fields: { goal: f.vec3(), health: f.u8() },
    },
    cover: { body: { box: [2, 1, 0.2], solid: true, turns: true } },
    coin: {},
  },
  effects: { pop: {} },
});

game.steps({
  hero(self, _, world) {
    same<typeof self.pos, Vec3>(true);
    self.goal = vec3.add(self.pos, world.pick(world.spots('start')));
    // @ts-expect-error Property 'z' is missing
    self.pos = vec.scale(self.pos, 2);

    const ground = world.slide(self, self.vel)!.ground!;
    same<NonNullable<typeof ground.entity>['kind'], 'cover'>(true);
    const hit = world.ray(self.pos, self.vel, 9, {
      kinds: 'hero',
      except: self,
      where: (other) => other.kind === 'cover' || other.health > 0,
    })!;
    same<NonNullable<typeof hit.entity>['kind'], 'hero' | 'cover'>(true);
    same<typeof hit.region, 'head' | 'chest' | undefined>(true);
    const either = world.sweep(self, self.vel, { kinds: ['hero', 'coin'] })!.entity!;
    same<typeof either.kind, 'hero' | 'coin' | 'cover'>(true);
    // @ts-expect-error '"heor"' is not assignable
    world.ray(self.pos, self.vel, 9, { kinds: 'heor' });
  },
});

// @ts-expect-error is not assignable to type 'undefined'
defineGame({ seats: 1, kinds: { rock: { body: { sphere: 1, box: [1, 1, 1] } } } });
// @ts-expect-error 'soild' does not exist
defineGame({ seats: 1, kinds: { rock: { body: { sphere: 1, soild: true } } } });

export function view(room: Room<typeof game>): void {
  room.on('pop', ({ at }) => same<typeof at, Vec3 | null>(true));
  room.on('placed', (me) => room.move({ pos: me.pos }));
  same<(typeof room.map.boxes)[number]['rotation'], Vec3>(true);
  // @ts-expect-error Property 'circles' does not exist
  void room.map.circles;
}
