// What a browser asks the server for, on a second visit and around a deploy.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { countTraffic, enter, launch, newDevice, untilStatus } from './support/browser.mjs';
import { startProxy } from './support/proxy.mjs';
import { COINS, copyGame, edit, startServer, WALKER } from './support/tickroom.mjs';

test('a returning visitor asks only for the page, and after a deploy for what changed', async (t) => {
  const game = copyGame(COINS);
  const server = await startServer(t, 'serve', game);
  const link = await startProxy(t, server.url);
  const device = await newDevice(await launch(t));
  async function filesAskedFor() {
    link.requests.length = 0;
    const page = await enter(device, link.url);
    await page.evaluate(() => import('./_tickroom/client.js').then(({ player }) => player.get()));
    await page.close();
    const files = link.requests.filter((line) => /^(GET|HEAD) (?!.*\/(socket|scores))/.test(line));
    return files.map((line) => line.replace(/\.[\da-f]{16}\./, '.#.'));
  }

  assert.ok((await filesAskedFor()).includes('GET /coins/_tickroom/replica.#.wasm'));
  assert.deepEqual(await filesAskedFor(), ['GET /coins/']);

  edit(game, 'draw.ts', 'export function', 'globalThis.isNew = true;\nexport function');
  await server.deploy();
  const changed = ['GET /coins/', 'GET /coins/draw.#.ts', 'GET /coins/_tickroom/game.#.js'];
  assert.deepEqual(new Set(await filesAskedFor()), new Set(changed));
});

test('a page that a deploy overtakes as it loads runs whole, and then reloads once', async (t) => {
  const game = copyGame(WALKER);
  edit(game, 'view.ts', 'await openRoom', "console.log('old view');\nawait openRoom");
  const server = await startServer(t, 'serve', game);
  const page = await (await newDevice(await launch(t))).newPage();
  const [traffic, logged] = [countTraffic(page), []];
  page.on('console', (message) => message.type() === 'log' && logged.push(message.text()));

  async function overtake(route) {
    edit(game, 'view.ts', 'old view', 'new view');
    await server.deploy();
    await route.continue();
  }
  await page.route('**/view.*.ts', overtake, { times: 1 });
  await page.goto(server.url, { waitUntil: 'commit' });
  await untilStatus(page, 'playing');
  assert.deepEqual([logged, traffic.loads], [['old view', 'new view'], 2]);
});
