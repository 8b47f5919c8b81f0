import { vec } from 'tickroom';
import { BUILD, ROCKET, SHOOT, game } from './game';

export default game.steps({
  gunner(self, input, world) {
    const way = vec.fromAngle(input.aim);
    self.heading = input.aim;
    for (const act of input.act) {
      if (self.ammo === 0) break;
      self.ammo -= 1;
      self.acts = [...self.acts, act].slice(-8);
      if (act === SHOOT) {
        world.emit('shot', self.pos, {
          hit: world.ray(self.pos, way, 40, { kinds: 'gunner', except: self })?.entity,
        });
      }
      if (act === ROCKET) world.spawn('rocket', self.pos).vel = vec.scale(way, 20);
      if (act === BUILD) world.spawn('wall', vec.add(self.pos, way), { paint: [7] });
    }
    world.slide(self, vec.scale(input, 6 * world.dt));
  },
  kart(self, input, world) {
    world.slide(self, vec.scale(input, 10 * world.dt));
  },
  rocket(self, world) {
    world.slide(self, vec.scale(self.vel, world.dt));
    if (++self.age < 30) return;
    world.emit('boom', self.pos);
    world.despawn(self);
  },
});
