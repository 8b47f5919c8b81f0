// Each kind of deploy, as a page sees it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import {
  countTraffic,
  DESKTOP,
  enter,
  launch,
  newDevice,
  overlay,
  reasonOf,
  setHidden,
  untilReloaded,
  untilStatus,
  untilTicksPass,
  whereabouts,
} from './support/browser.mjs';
import { startProxy } from './support/proxy.mjs';
import { copyGame, edit, startServer, WALKER } from './support/tickroom.mjs';

async function serveWalker(t, prepare = () => {}) {
  const game = copyGame(WALKER);
  prepare(game);
  const server = await startServer(t, 'serve', game);
  function deploy(file, from, to) {
    edit(game, file, from, to);
    return server.deploy();
  }
  return { game, server, deploy, browser: await launch(t) };
}

test('rules change under a page; a view, steps or declarations cost it one reload', async (t) => {
  const { server, deploy, browser } = await serveWalker(t);
  await enter(await newDevice(browser), server.url);
  const page = await enter(await newDevice(browser), server.url);
  const seated = await whereabouts(page);
  const traffic = countTraffic(page);
  await page.evaluate(() => tickroom.input({ hop: true }));

  await server.deploy();
  await deploy('rules.ts', 'self.distance +=', 'self.distance = 77 + 0 *');
  await page.waitForFunction(() => tickroom.me.distance === 77);
  assert.deepEqual(traffic, { loads: 0, sockets: 0 });

  const changes = [
    ['view.ts', 'Walking', 'Strolling'],
    ['steps.ts', 'self.hops += 1', 'self.hops += 10'],
    ['game.ts', 'hops: f.u8(),', 'luck: f.u8({ init: 7 }), hops: f.u8(),'],
  ];
  for (const [index, change] of changes.entries()) {
    await untilReloaded(page, () => deploy(...change));
    assert.deepEqual(await whereabouts(page), seated);
    assert.equal(await page.evaluate(() => tickroom.me.hops), 1);
    assert.equal(traffic.loads, index + 1);
  }
  await page.getByText('Strolling').waitFor();
  await page.evaluate(() => tickroom.input({ hop: true }));
  await page.waitForFunction(() => tickroom.me.luck === 7 && tickroom.me.hops === 11);
});

test('a deploy that ends the match leads its players to one fresh room', async (t) => {
  const { game, server, deploy, browser } = await serveWalker(t);
  const ada = await enter(await newDevice(browser), server.url);
  const bob = await enter(await newDevice(browser), server.url);
  await ada.evaluate(() => tickroom.input({ hop: true }));
  const traffic = countTraffic(ada);

  edit(game, 'rules.ts', 'join:', "migrate() { throw new Error('no way'); },\njoin:");
  await deploy('game.ts', 'hops: f.u8(),', 'luck: f.u8({ init: 7 }), hops: f.u8(),');
  await overlay(ada).getByText('Match over').waitFor();
  for (const page of [ada, bob]) {
    await page.waitForFunction(() => globalThis.tickroom?.me?.luck === 7);
  }
  assert.equal((await whereabouts(ada)).room, (await whereabouts(bob)).room);
  assert.equal(await ada.evaluate(() => tickroom.me.hops), 0);
  assert.equal(traffic.loads, 1);
});

test('a page that slept through two deploys, behind a cache, reloads once', async (t) => {
  const { server, deploy, browser } = await serveWalker(t);
  const link = await startProxy(t, server.url, { cacheScripts: true });
  const page = await enter(await newDevice(browser), link.url);
  const seated = await whereabouts(page);
  const traffic = countTraffic(page);

  await setHidden(page, true);
  link.cut();
  await deploy('view.ts', 'Walking', 'Strolling');
  await deploy('view.ts', 'Strolling', 'Ambling');
  link.mend();
  await untilReloaded(page, () => setHidden(page, false));
  await page.getByText('Ambling').waitFor();
  assert.deepEqual(await whereabouts(page), seated);
  assert.equal(traffic.loads, 1);
});

test('a deploy that lands during the reload for another gets its own', async (t) => {
  const { server, deploy, browser } = await serveWalker(t);
  const page = await enter(await newDevice(browser), server.url);
  const seated = await whereabouts(page);
  const traffic = countTraffic(page);

  await page.route('**/game.*.js', async (route) => {
    const response = await route.fetch();
    if (traffic.loads === 1 && route.request().resourceType() === 'script') {
      await deploy('view.ts', 'Strolling', 'Ambling');
    }
    await route.fulfill({ response });
  });
  await untilReloaded(page, () => deploy('view.ts', 'Walking', 'Strolling'));
  await page.getByText('Ambling').waitFor();
  assert.deepEqual(await whereabouts(page), seated);
  assert.equal(traffic.loads, 2);
});

function denyStorage() {
  for (const name of ['localStorage', 'sessionStorage']) {
    Object.defineProperty(globalThis, name, {
      get() {
        throw new DOMException('Access is denied.', 'SecurityError');
      },
    });
  }
}

for (const hasStorage of [true, false]) {
  const tab = hasStorage ? 'a tab' : 'a tab with no storage';
  test(`${tab} that keeps getting the old build reloads once, and then asks`, async (t) => {
    const { server, deploy, browser } = await serveWalker(t);
    const device = await newDevice(browser, DESKTOP, /has been updated/);
    if (!hasStorage) await device.addInitScript(denyStorage);
    const page = await enter(device, server.url);
    const seated = await whereabouts(page);
    const traffic = countTraffic(page);

    const response = await device.request.get(`${server.url}_tickroom/game.js`);
    await page.route('**/game.*.js', (route) => route.fulfill({ response }));
    await deploy('view.ts', 'Walking', 'Strolling');
    const reload = overlay(page).getByRole('button', { name: 'Reload' });
    await reload.waitFor();
    assert.equal(traffic.loads, 1);

    await page.unrouteAll();
    await untilReloaded(page, () => reload.click());
    assert.deepEqual(await whereabouts(page), seated);
  });
}

test('with reload: false the view chooses when to reload', async (t) => {
  const { server, deploy, browser } = await serveWalker(t, (game) => {
    edit(game, 'view.ts', '>()', '>({ reload: false })');
  });
  const page = await enter(await newDevice(browser), server.url);
  const seated = await whereabouts(page);
  const traffic = countTraffic(page);

  await deploy('view.ts', 'Walking', 'Strolling');
  await overlay(page).getByText('Update needed').waitFor();
  assert.deepEqual([await reasonOf(page), traffic.loads], ['build-changed', 0]);
  await untilReloaded(page, () => page.evaluate(() => tickroom.rejoin()));
  assert.deepEqual(await whereabouts(page), seated);
});

test('a view on another origin reloads once, to the same seat', async (t) => {
  const game = copyGame(WALKER);
  const server = await startServer(t, 'serve', game, ['--allow-origin', '*']);
  const body = `<script type="module">
    import { openRoom } from '${server.url}_tickroom/client.js';
    await openRoom({ url: '${server.url}' });
  </script>`;
  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(body),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  t.after(() => site.close());
  const device = await newDevice(await launch(t));
  const page = await enter(device, `http://127.0.0.1:${site.address().port}/`);
  const seated = await whereabouts(page);
  const traffic = countTraffic(page);

  edit(game, 'game.ts', 'speed: 4', 'speed: 9');
  await untilReloaded(page, () => server.deploy());
  await untilTicksPass(page, 10);
  assert.deepEqual(await whereabouts(page), seated);
  assert.deepEqual([await page.evaluate(() => tickroom.tune.speed), traffic.loads], [9, 1]);
});

test('a page from before a server upgrade reloads once', async (t) => {
  const { url } = await startServer(t, 'serve', WALKER);
  const page = await (await newDevice(await launch(t))).newPage();
  const traffic = countTraffic(page);
  await page.routeWebSocket('**/socket', (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      // The first page speaks another version, which its hello gives after the tag.
      if (traffic.loads === 1) message[1] ^= 0x40;
      server.send(message);
    });
  });
  await page.goto(url, { waitUntil: 'commit' });
  await untilStatus(page, 'playing');
  assert.equal(traffic.loads, 2);
});
