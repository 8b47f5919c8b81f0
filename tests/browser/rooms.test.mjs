// Who a page is, and which room and seat it gets.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  enter,
  launch,
  newDevice,
  untilStatus,
  untilTicksPass,
  whereabouts,
} from './support/browser.mjs';
import { COINS, copyGame, startServer, WALKER } from './support/tickroom.mjs';

test('?room= opens a room of that name, apart from the others', async (t) => {
  const { url } = await startServer(t, 'serve', WALKER);
  const browser = await launch(t);
  const join = async (query) => whereabouts(await enter(await newDevice(browser), url + query));

  assert.deepEqual(await join('?room=attic'), { room: 'attic', seat: 0 });
  assert.deepEqual(await join('?room=cellar'), { room: 'cellar', seat: 0 });
  assert.deepEqual(await join('?room=attic'), { room: 'attic', seat: 1 });
});

test('?watch takes no seat, follows the game, and can go on to play', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const browser = await launch(t);
  const player = await enter(await newDevice(browser), `${url}?room=attic`);
  const watcher = await enter(await newDevice(browser), `${url}?room=attic&watch`, 'watching');

  assert.deepEqual(await whereabouts(watcher), { room: 'attic', seat: null });
  assert.equal(await watcher.evaluate(() => tickroom.me), undefined);
  await watcher.waitForFunction(() => tickroom.roster.some((seat) => seat.score > 0));
  const people = () => tickroom.roster.filter((seat) => seat.driver === 'person').length;
  assert.equal(await player.evaluate(people), 1);

  await watcher.getByRole('link', { name: 'Join the game' }).click();
  await untilStatus(watcher, 'playing');
  assert.equal((await whereabouts(watcher)).room, 'attic');
});

test('under serve a device is one player, so a second tab takes over its seat', async (t) => {
  const { url } = await startServer(t, 'serve', WALKER);
  const device = await newDevice(await launch(t));
  const first = await enter(device, url);
  const seated = await whereabouts(first);
  const body = await first.evaluate(() => tickroom.me.id);

  const second = await enter(device, url);
  assert.deepEqual(await whereabouts(second), seated);
  assert.equal(await second.evaluate(() => tickroom.me.id), body);
  assert.equal(await second.evaluate(() => tickroom.roster.length), 1);
  await untilStatus(first, 'closed');
  assert.equal(await first.evaluate(() => tickroom.reason.code), 'replaced');
});

test('under dev each tab is a player, and stays that player through a reload', async (t) => {
  const { url } = await startServer(t, 'dev', copyGame(WALKER));
  const device = await newDevice(await launch(t));
  const first = await enter(device, url);
  const second = await enter(device, url);
  const seated = await whereabouts(second);
  assert.deepEqual(await whereabouts(first), { room: seated.room, seat: 0 });
  assert.equal(seated.seat, 1);

  await second.reload();
  await untilStatus(second, 'playing');
  assert.deepEqual(await whereabouts(second), seated);
  await untilTicksPass(first, 5);
  assert.equal(await first.evaluate(() => tickroom.roster.length), 2);
});

test('leave() frees the seat at once, and a closed tab is only away', async (t) => {
  const { url } = await startServer(t, 'dev', copyGame(WALKER));
  const device = await newDevice(await launch(t));
  const stayer = await enter(device, url);
  const leaver = await enter(device, url);
  const closer = await enter(device, url);

  await leaver.evaluate(() => tickroom.leave());
  await untilStatus(leaver, 'closed');
  await closer.close();
  await stayer.waitForFunction(() => {
    const seats = tickroom.roster.map((seat) => `${seat.index} ${seat.away ? 'away' : 'here'}`);
    return seats.join() === '0 here,2 away' && tickroom.all('walker').length === 2;
  });
});
