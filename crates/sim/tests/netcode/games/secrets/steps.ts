import { game } from './game';

export default game.steps({
  spy(self, input, world) {
    world.slide(self, { x: input.x, y: 0 });
    if (input.peek) for (const spy of world.all('spy')) self.pos = { x: spy.hand.length, y: 0 };
  },
});
