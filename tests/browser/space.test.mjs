// A 3D game as a view is given it, and a page that moves its own body.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice } from './support/browser.mjs';
import { ROOT, copyGame, startServer } from './support/tickroom.mjs';

async function yard(t, options) {
  const game = copyGame(join(ROOT, 'crates/sim/tests/netcode/games/yard'));
  writeFileSync(join(game, 'index.html'), '<script type="module" src="./view.ts"></script>');
  writeFileSync(
    join(game, 'view.ts'),
    `import { openRoom } from 'tickroom/client';\nawait openRoom(${JSON.stringify({ options })});`,
  );
  const { url } = await startServer(t, 'serve', game);
  const page = await enter(await newDevice(await launch(t)), url);
  await page.waitForFunction(() => tickroom.me);
  return page;
}

test('positions, fields, effects and the map have three axes', async (t) => {
  const page = await yard(t, {});
  await page.waitForFunction(() => tickroom.me.grounded);
  await page.evaluate(() => tickroom.input({ z: -1 }));
  await page.waitForFunction(() => tickroom.me.pos.z < -13.59);
  const seen = await page.evaluate(async () => {
    tickroom.input({ z: 0, jump: true });
    const land = await new Promise((heard) => tickroom.on('land', heard));
    const past = tickroom.poseAt(tickroom.me.id, tickroom.tick);
    const rounded = [land.at, tickroom.me.sees, past.pos].map(({ z }) => z.toFixed(1));
    return { rounded, box: tickroom.map.boxes[1], meshes: 'meshes' in tickroom.map };
  });
  assert.deepEqual(seen, {
    rounded: ['-13.6', '-14.0', '-13.6'],
    box: {
      at: { x: -7, y: 0, z: 8 },
      size: { x: 5, y: 0.5, z: 5 },
      rotation: { x: 0, y: 0, z: 0 },
    },
    meshes: false,
  });
});

test('a page moves its own body, and starts again from where a rule places it', async (t) => {
  const page = await yard(t, { ghost: true });
  await page.evaluate(() => {
    globalThis.placings = [];
    tickroom.on('placed', (me) => {
      globalThis.pos = me.pos;
      placings.push(me.pos.z);
    });
    (function frame() {
      if (globalThis.pos) tickroom.move({ pos, heading: 1 });
      requestAnimationFrame(frame);
    })();
  });
  const hostHas = (z) =>
    page.waitForFunction((at) => tickroom.poseAt(tickroom.me.id, tickroom.tick).pos.z === at, z);
  await page.waitForFunction(() => globalThis.pos);
  await page.evaluate(() => (globalThis.pos = { x: 1, y: 2, z: 3 }));
  await hostHas(3);
  await page.evaluate(() => tickroom.command('home'));
  await hostHas(-9);
  await page.evaluate(() => (globalThis.pos = { ...pos, z: pos.z + 1 }));
  await hostHas(-8);
  assert.deepEqual(await page.evaluate(() => placings), [0, -9]);
  await assert.rejects(
    page.evaluate(() => tickroom.move({ pos: { x: 1, y: 2 } })),
    /`pos` takes a vector with `z`/,
  );
});
