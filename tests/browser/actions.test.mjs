// Predicted spawns and effects, carried things and hidden fields, as a view is given them.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice, untilTicksPass } from './support/browser.mjs';
import { ROOT, copyGame, startServer } from './support/tickroom.mjs';

const [SHOOT, BUILD] = [0, 2];

async function duellists(t) {
  const game = copyGame(join(ROOT, 'crates/sim/tests/netcode/games/duel'));
  writeFileSync(join(game, 'index.html'), '<script type="module" src="./view.ts"></script>');
  writeFileSync(
    join(game, 'view.ts'),
    "import { openRoom } from 'tickroom/client';\nawait openRoom();",
  );
  const { url } = await startServer(t, 'serve', game);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), url);
  const bob = await enter(await newDevice(browser), url);
  await ada.waitForFunction(() => tickroom.all('gunner').length === 2);
  await untilTicksPass(ada, 20);
  return { ada, bob };
}

test("a predicted spawn is one object, which takes the id of the host's own", async (t) => {
  const { ada, bob } = await duellists(t);
  const seen = await ada.evaluate(async (act) => {
    // `subscribe` hears of every change, however few frames a busy machine draws.
    const [walls, states] = [new Set(), []];
    tickroom.input({ act });
    await new Promise((confirmed) =>
      tickroom.subscribe(() => {
        const all = tickroom.all('wall');
        all.forEach((wall) => walls.add(wall));
        if (walls.size > 0) states.push(all.map((wall) => wall.provisional).join());
        if (all[0]?.provisional === false) confirmed();
      }),
    );
    const [wall] = walls;
    const found = tickroom.get(wall.id) === wall;
    return {
      objects: walls.size,
      states: [...new Set(states)],
      found,
      id: wall.id,
      paint: wall.paint,
    };
  }, BUILD);
  const { id, ...rest } = seen;
  assert.deepEqual(rest, { objects: 1, states: ['true', 'false'], found: true, paint: [7] });
  await bob.waitForFunction((wall) => tickroom.get(wall)?.provisional === false, id);
});

test('a predicted effect is confirmed or retracted, and a hidden field stays with its owner', async (t) => {
  const { ada, bob } = await duellists(t);
  await ada.evaluate((act) => {
    globalThis.heard = [];
    tickroom.on('shot', ({ predicted, confirms, hit }) =>
      heard.push([predicted, confirms, tickroom.get(hit).seat]),
    );
    tickroom.on('retract', ({ effect }) => heard.push(effect));
    tickroom.input({ act });
  }, SHOOT);
  await ada.waitForFunction(() => heard.length === 2);
  const body = await ada.evaluate(() => tickroom.me.id);
  await bob.waitForFunction((id) => tickroom.get(id).acts.length === 1, body);
  const ammo = (page) => page.evaluate((id) => tickroom.get(id).ammo, body);
  assert.deepEqual([await ammo(ada), await ammo(bob)], [59999, 60000]);

  // The command runs before the step of the tick that it reaches.
  await ada.evaluate((act) => {
    tickroom.command('disarm');
    tickroom.input({ act });
  }, SHOOT);
  await ada.waitForFunction(() => heard.length === 4);
  assert.deepEqual(await ada.evaluate(() => heard), [
    [true, false, 1],
    [false, true, 1],
    [true, false, 1],
    'shot',
  ]);
});

test('a carried thing is drawn on its carrier, and a past pose is the one that was drawn', async (t) => {
  const { ada, bob } = await duellists(t);
  await ada.evaluate(() => tickroom.command('carry'));
  await ada.evaluate(() => tickroom.input({ y: 1 }));
  for (const page of [ada, bob]) {
    await page.waitForFunction(() => tickroom.all('flag')[0]?.pos.y > 3);
    const [flag, carrier] = await page.evaluate(() => {
      const [{ pos, carrier: id }] = tickroom.all('flag');
      return [pos, tickroom.get(id).pos];
    });
    assert.deepEqual(flag, { x: carrier.x - 1, y: carrier.y });
  }
  const [drawn, past] = await bob.evaluate(() => {
    const [{ id, pos }] = tickroom.all('gunner');
    return [pos, tickroom.poseAt(id, tickroom.viewTick).pos];
  });
  assert.ok(Math.abs(drawn.y - past.y) < 0.31, `${drawn.y} is drawn, and ${past.y} is judged`);
});
