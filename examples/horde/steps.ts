// What a player's input does. Runs on the host and, ahead of it, in that player's browser.

import { vec, type EntityId, type StepEntity, type StepWorld } from 'tickroom';
import { game } from './game';

const RANGE = 14;
/** How many mobs one shot passes through. */
const PIERCE = 3;

/** Walls stop a shot, but it flies over barricades. */
function shoot(self: StepEntity<typeof game, 'hero'>, world: StepWorld<typeof game>): void {
  const aim = vec.fromAngle(self.heading + (world.random() - 0.5) * 0.12);
  const struck: EntityId[] = [];
  let to = self.pos;
  while (struck.length < PIERCE) {
    const hit = world.ray(self.pos, aim, RANGE, { kinds: 'mob', solids: false, except: struck });
    to = hit ? hit.at : vec.addScaled(self.pos, aim, RANGE);
    if (!hit?.entity) break;
    world.send(hit.entity, 'hit', { by: self, damage: 1 });
    struck.push(hit.entity.id);
  }
  world.emit('shot', self.pos, { to });
}

export default game.steps({
  hero(self, input, world) {
    const { speed, blastRadius, blastSeconds, buildSeconds } = world.tune;
    self.heading = input.aim;
    self.vel = vec.scale(vec.limit(input, 1), speed);
    world.slide(self, vec.scale(self.vel, world.dt));

    if (input.fire > 0 && world.tick >= self.shotReady) {
      self.shotReady = world.tick + world.ticks(0.1);
      shoot(self, world);
    }
    if (input.blast && world.tick >= self.blastReady) {
      self.blastReady = world.tick + world.ticks(blastSeconds);
      world.sendArea('mob', self.pos, blastRadius, 'hit', { by: self, damage: 6 });
      world.emit('blast', self.pos);
    }
    if (input.build && world.tick >= self.buildReady) {
      self.buildReady = world.tick + world.ticks(buildSeconds);
      const ahead = vec.add(self.pos, vec.fromAngle(self.heading, 1.3));
      world.spawn('barricade', ahead).heading = self.heading;
    }
  },
});
