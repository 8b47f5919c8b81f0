// Cloud saves in a page: versions, the outbox and several tabs.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { launch, newDevice, untilStatus } from './support/browser.mjs';
import {
  addAuthenticator,
  atLocalhost,
  cutApi,
  KEEPER,
  untilSent,
  valueOf,
  visit,
  whoIs,
} from './support/players.mjs';
import { copyGame, startServer } from './support/tickroom.mjs';

async function start(t) {
  const server = await startServer(t, 'serve', KEEPER);
  const [browser, url] = [await launch(t), atLocalhost(server.url)];
  const device = await newDevice(browser);
  return { server, browser, url, device, page: await visit(device, url) };
}

test('keys and stats are written and read with no room, and bad writes say why', async (t) => {
  const { page } = await start(t);
  const seen = await page.evaluate(async () => {
    const none = await saves.get('level:1');
    const written = await Promise.all([
      saves.set('level:1', { stars: 1 }),
      saves.set('level:1', { stars: 2 }),
      saves.set('level:1', { stars: 3 }),
      saves.set('level:2', 'gone'),
      saves.remove('level:2'),
      saves.set('other', 0),
      saves.add('jumps', 2),
      saves.add('jumps', 3),
      saves.max('best', 4),
      saves.max('best', 1),
      saves.min('time', 9),
    ]);
    const refused = [
      saves.set('server:gold', 1),
      saves.set('big', 'x'.repeat(300_000)),
      saves.set('\ud800', 1),
      saves.set('nothing', undefined),
      saves.add('jumps', NaN),
    ];
    return {
      none,
      written,
      codes: await Promise.all(refused.map((write) => write.catch(({ code }) => code))),
      value: (await saves.get('level:1')).value,
      keys: (await saves.list('level:')).keys.map(({ key }) => key),
      stats: await saves.stats(),
      stale: await saves.set('other', 1, { version: 0 }),
    };
  });
  assert.deepEqual(seen, {
    none: { value: null, version: 0, queued: false, offline: false },
    written: Array(11).fill('saved'),
    codes: ['server-key', 'too-large', 'bad-request', 'bad-value', 'bad-value'],
    value: { stars: 3 },
    keys: ['level:1'],
    stats: { best: 4, jumps: 5, time: 9 },
    stale: 'conflict',
  });
});

test('offline, writes outlast a reload and are seen by reads, and an unknown key is an error', async (t) => {
  const { device, page } = await start(t);
  await page.evaluate(() =>
    Promise.all([saves.set('hat', 'red'), saves.get('pet'), saves.stats()]),
  );
  const mend = await cutApi(device);
  await page.evaluate(async () => {
    for (let step = 1; step <= 20; step++) await saves.set('step', step);
  });
  assert.equal(await page.evaluate(() => saves.add('jumps', 2)), 'queued');
  const waiting = await page.evaluate(() =>
    Object.keys(localStorage).filter((key) => key.includes(':outbox:')),
  );
  assert.equal(waiting.length, 3, 'the first and the last save of a key, and the stat');

  await page.reload();
  const seen = await page.evaluate(async () => ({
    hat: await saves.get('hat').then(({ value, offline }) => [value, offline]),
    step: await saves.get('step').then(({ value, queued }) => [value, queued]),
    pet: await saves.get('pet').catch(({ code }) => code),
    stats: await saves.stats(),
    written: await saves.set('step', 21),
  }));
  assert.deepEqual(seen, {
    hat: ['red', true],
    step: [20, true],
    pet: 'unreachable',
    stats: { jumps: 2 },
    written: 'queued',
  });

  await mend();
  await untilSent(page);
  assert.deepEqual((await page.evaluate(() => player.export())).saves, { hat: 'red', step: 21 });
});

test('a write whose answer is lost counts once, and a later refusal is reported', async (t) => {
  const { device, page } = await start(t);
  await device.route('**/saves/write', (route) => route.fetch().then(() => route.abort()));
  const written = await page.evaluate(() => {
    saves.onRefused(({ code }, key) => (globalThis.refusal = [code, key]));
    return Promise.all([saves.add('jumps', 1), saves.set('big', 'x'.repeat(300_000))]);
  });
  assert.deepEqual(written, ['queued', 'queued']);
  await device.unrouteAll({ behavior: 'wait' });
  await untilSent(page);
  assert.deepEqual(await page.evaluate(() => saves.stats()), { jumps: 1 });
  assert.deepEqual(await page.evaluate(() => refusal), ['too-large', 'big']);
});

test("two tabs share an outbox, and neither overwrites the other's save unseen", async (t) => {
  const { device, page, url } = await start(t);
  const tabs = [page, await visit(device, url)];
  await page.evaluate(() => saves.set('bag', ['map']));
  for (const tab of tabs) await valueOf(tab, 'bag');

  const mend = await cutApi(device);
  const jump = () => Promise.all(Array.from({ length: 70 }, () => saves.add('jumps', 1)));
  await Promise.all(tabs.map((tab) => tab.evaluate(jump)));
  await mend();
  await Promise.all(tabs.map((tab) => tab.evaluate(() => saves.flush())));
  assert.deepEqual(await page.evaluate(() => saves.stats()), { jumps: 140 });

  assert.equal(await tabs[0].evaluate(() => saves.set('bag', ['map', 'rope'])), 'saved');
  assert.equal(await tabs[1].evaluate(() => saves.set('bag', ['map', 'lamp'])), 'conflict');
  await tabs[1].reload();
  assert.deepEqual(await valueOf(tabs[1], 'bag'), ['map', 'rope']);

  // Both tabs resolve it, and it counts once.
  const handle = () =>
    void saves.onConflict(({ mine, theirs }) => ({ value: [...theirs, mine[1]] }));
  await Promise.all(tabs.map((tab) => tab.evaluate(handle)));
  await untilSent(page);
  assert.deepEqual(await valueOf(page, 'bag'), ['map', 'rope', 'lamp']);
});

test('a page that never reads a key cannot overwrite what another device saved', async (t) => {
  const { browser, page: laptop, url } = await start(t);
  const passkeys = await addAuthenticator(laptop);
  await laptop.evaluate(() => player.addPasskey().then(() => saves.set('level', 9)));
  const phone = await visit(await newDevice(browser), url);
  await addAuthenticator(phone, await passkeys());
  await phone.evaluate(() => player.signIn());

  for (let visits = 0; visits < 2; visits++) {
    assert.equal(await phone.evaluate(() => saves.set('level', 1)), 'conflict');
    await phone.reload();
  }
  assert.equal(await valueOf(laptop, 'level'), 9);
  assert.equal(await phone.evaluate(() => saves.set('level', 2, { version: 'any' })), 'saved');
  await phone.evaluate(() => void saves.onConflict(() => 'theirs'));
  await untilSent(phone);
  assert.equal(await valueOf(laptop, 'level'), 2);
});

test("a revoked device's unsent writes wait for the account, and never go to the next guest", async (t) => {
  const { browser, page: laptop, url } = await start(t);
  const passkeys = await addAuthenticator(laptop);
  await laptop.evaluate(() => player.addPasskey());
  const device = await newDevice(browser);
  const phone = await visit(device, url);
  await addAuthenticator(phone, await passkeys());
  await phone.evaluate(() => player.signIn());

  const mend = await cutApi(device);
  await phone.evaluate(() => saves.set('hat', 'red'));
  await laptop.evaluate(() => player.revoke('others'));
  await mend();
  assert.equal((await whoIs(phone)).account, null);
  assert.equal(await valueOf(phone, 'hat'), null);
  await phone.evaluate(() => player.signIn());
  await untilSent(phone);
  assert.equal(await valueOf(laptop, 'hat'), 'red');
});

test('a view on another origin saves, and makes a passkey, as the player who has its seat', async (t) => {
  const site = createServer((_, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(`<script type="module">
      import * as client from '${game}_tickroom/client.js';
      client.configure({ url: '${game}' });
      Object.assign(globalThis, client);
    </script>`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  t.after(() => site.close());
  const origin = `http://localhost:${site.address().port}`;
  const { url: game } = await startServer(t, 'serve', KEEPER, ['--allow-origin', origin]);

  const page = await visit(await newDevice(await launch(t)), origin);
  await addAuthenticator(page);
  assert.equal(await page.evaluate(() => saves.set('hat', 'red')), 'saved');
  assert.equal((await page.evaluate(() => player.addPasskey())).account, 'passkey');
  await page.evaluate(() => player.rename('Ada').then(() => void openRoom()));
  await untilStatus(page, 'playing');
  assert.equal(await page.evaluate(() => tickroom.roster[0].name), 'Ada');
});

test('under dev each tab is a player, with saves of its own', async (t) => {
  const { url } = await startServer(t, 'dev', copyGame(KEEPER));
  const device = await newDevice(await launch(t));
  const [first, second] = [await visit(device, url), await visit(device, url)];
  await first.evaluate(() => saves.set('hat', 'red'));
  await first.reload();
  assert.deepEqual([await valueOf(first, 'hat'), await valueOf(second, 'hat')], ['red', null]);
});

test('a page that writes again after a conflict drops its older write, but not that of another page', async (t) => {
  const { device, page, url } = await start(t);
  await page.evaluate(() => saves.set('doc', 'first'));
  const other = await visit(device, url);
  const stale = (value) => saves.set('doc', value, { version: 0 });
  assert.equal(await other.evaluate(stale, 'unseen'), 'conflict');
  assert.equal(await page.evaluate(stale, 'old'), 'conflict');
  await valueOf(page, 'doc');
  assert.equal(await page.evaluate(() => saves.set('doc', 'newest')), 'saved');
  const waiting = await page.evaluate(async () =>
    (await saves.conflicts()).map(({ mine, theirs }) => [mine, theirs]),
  );
  assert.deepEqual(waiting, [['unseen', 'newest']]);
});
