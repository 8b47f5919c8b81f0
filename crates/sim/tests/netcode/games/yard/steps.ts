import { vec3 } from 'tickroom';
import { game } from './game';

export default game.steps({
  walker(self, input, world) {
    self.heading = input.yaw;
    const rise = input.jump && self.grounded ? 8 : self.vel.y - 22 * world.dt;
    self.vel = { x: input.x * 6, y: rise, z: input.z * 6 };
    const ground = world.slide(self, vec3.scale(self.vel, world.dt))?.ground;
    if (ground && !self.grounded) world.emit('land', ground.at, { speed: ground.speed });
    self.grounded = ground !== undefined;

    const ahead = vec3.fromAngles(self.heading);
    self.sees = world.ray(self.pos, ahead, 40, { kinds: 'walker', except: self })?.at ?? self.pos;
    if (!input.build) return;
    const at = vec3.addScaled({ ...self.pos, y: self.pos.y - 0.3 }, ahead, 2);
    world.spawn('cover', at).heading = self.heading;
  },
  crate(self, world) {
    self.vel = vec3.add(self.vel, { x: 0, y: -1, z: 0 });
    const [contact] = world.slide(self, vec3.scale(self.vel, world.dt))?.contacts ?? [];
    if (contact) self.vel = vec3.addScaled(self.vel, contact.normal, Math.max(contact.speed, 4));
  },
});
