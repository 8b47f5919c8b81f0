// A page whose server is killed or stopped, and whose room ends or cannot start.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  countTraffic,
  DESKTOP,
  enter,
  launch,
  newDevice,
  overlay,
  reasonOf,
  untilReloaded,
  untilStatus,
  untilTicksPass,
  whereabouts,
} from './support/browser.mjs';
import { copyGame, edit, startServer, WALKER } from './support/tickroom.mjs';

function bodyAndEpoch(page) {
  return page.evaluate(() => ({
    id: tickroom.me.id,
    hops: tickroom.me.hops,
    epoch: tickroom.epoch,
  }));
}

for (const [signal, code] of [
  ['SIGKILL', 'connection-lost'],
  ['SIGTERM', 'server-closing'],
]) {
  test(`after ${signal} and a restart, a page is back in its seat with no reload`, async (t) => {
    const server = await startServer(t, 'serve', WALKER);
    const browser = await launch(t);
    await enter(await newDevice(browser), server.url);
    const page = await enter(await newDevice(browser), server.url);
    const traffic = countTraffic(page);
    await page.evaluate(() => tickroom.input({ hop: true }));
    // Long enough for two saves.
    await untilTicksPass(page, signal === 'SIGKILL' ? 50 : 10);
    const [seated, before] = [await whereabouts(page), await bodyAndEpoch(page)];

    await server.stop(signal);
    await untilStatus(page, 'reconnecting');
    assert.equal(await reasonOf(page), code);
    await server.restart();
    await untilStatus(page, 'playing');

    const after = await bodyAndEpoch(page);
    assert.deepEqual(await whereabouts(page), seated);
    assert.deepEqual([after.id, after.hops], [before.id, 1]);
    assert.ok(after.epoch > before.epoch);
    assert.equal(traffic.loads, 0);
    await page.evaluate(() => tickroom.input({ x: 1 }));
    await page.waitForFunction(() => tickroom.me.distance > 1);
  });
}

test('when a room is over, Rematch brings its players together and no stranger', async (t) => {
  const game = copyGame(WALKER);
  edit(game, 'rules.ts', 'self.distance +=', 'while (self.hops > 0);\nself.distance +=');
  const { url } = await startServer(t, 'serve', game);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), url);
  const bob = await enter(await newDevice(browser), url);

  await ada.evaluate(() => tickroom.input({ hop: true }));
  await untilStatus(ada, 'closed');
  assert.equal(await reasonOf(ada), 'room-over');
  const stranger = await enter(await newDevice(browser), url);
  for (const page of [ada, bob]) {
    await untilReloaded(page, () => overlay(page).getByRole('button', { name: 'Rematch' }).click());
  }

  const { room } = await whereabouts(ada);
  assert.deepEqual(await whereabouts(bob), { room, seat: 1 });
  assert.notEqual((await whereabouts(stranger)).room, room);
  assert.equal(await ada.evaluate(() => tickroom.me.hops), 0);
  await untilReloaded(bob, () => bob.reload());
  assert.deepEqual(await whereabouts(bob), { room, seat: 1 });
});

test('rules that cannot start give host-failed, and its reason shows as text', async (t) => {
  const game = copyGame(WALKER);
  edit(game, 'rules.ts', 'join:', "start() { throw new Error('no <b>floor</b>'); },\njoin:");
  const { url } = await startServer(t, 'serve', game);
  const page = await enter(await newDevice(await launch(t), DESKTOP, /floor/), url, 'closed');

  assert.equal(await reasonOf(page), 'host-failed');
  const card = overlay(page).getByRole('alert');
  assert.match(await card.textContent(), /^Could not join.*no <b>floor<\/b>/s);
  await card.getByRole('button', { name: 'Dismiss' }).click();
  assert.equal(await overlay(page).count(), 0);
});

test("the overlay's texts can be replaced, and it can be turned off", async (t) => {
  const server = await startServer(t, 'serve', WALKER);
  const page = await enter(await newDevice(await launch(t)), server.url);
  await page.evaluate(() => tickroom.leave());
  await server.stop();
  const open = (options) =>
    page.evaluate(async (given) => {
      const { openRoom } = await import('./_tickroom/client.js');
      return openRoom(given).catch((error) => error.code);
    }, options);

  const texts = { notJoined: '<i>Zut</i>', messages: { unreachable: 'Personne.' } };
  assert.equal(await open({ overlay: texts }), 'unreachable');
  const said = await overlay(page).getByRole('alert').textContent();
  assert.match(said, /^<i>Zut<\/i>Personne\.Try again/);

  assert.equal(await open({ overlay: false }), 'unreachable');
  assert.equal(await overlay(page).count(), 0);
});
