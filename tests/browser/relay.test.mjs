// Relay rooms, from pages that have no rules behind them.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setHidden, untilStatus } from './support/browser.mjs';
import { startProxy } from './support/proxy.mjs';
import { film, heardBy, joinRelay, serveBare } from './support/relay.mjs';

async function pair(t, declarations, options) {
  const site = await serveBare(t, declarations);
  const ada = await joinRelay(await site.open(), options);
  return { ...site, ada, ben: await joinRelay(await site.open(), options) };
}

test('a folder with only a page passes on states and messages, and smooths what moves', async (t) => {
  const { ada, ben } = await pair(t, undefined, { discrete: ['ammo'] });
  const state = { x: 0.1, tags: ['é', null], ammo: 1 / 3, at: 1e12 + 0.5, look: { on: true } };
  await ada.evaluate((given) => room.me.set(given), state);
  await ben.waitForFunction(() => room.players[0].stateRaw);
  assert.deepEqual(await ben.evaluate(() => room.players[0].stateRaw), state);
  const names = (page) => page.evaluate(() => room.players.map(({ name }) => name));
  assert.deepEqual(await names(ben), await names(ada));
  assert.match((await names(ben))[0], /^\w+ \w+$/);

  const filming = film(
    ben,
    () => [room.players[0].state.x, room.players[0].stateRaw.x],
    ([x]) => x < 0,
  );
  await ada.evaluate(async () => {
    for (let x = 1; x <= 90; x++)
      await new Promise((next) => requestAnimationFrame(next, room.me.set({ x })));
    room.me.set({ x: -1000 }, { teleport: true });
  });
  const frames = (await filming).map(({ value }) => value);
  const [drawn, raw] = [0, 1].map((which) => new Set(frames.map((frame) => frame[which])));
  assert.ok(drawn.size > raw.size * 1.3, `${drawn.size} places drawn, of ${raw.size} sent`);
  assert.equal(frames.at(-1)[0], -1000);
  assert.ok(
    frames.slice(1, -1).every(([x], at) => x >= frames[at][0]),
    'it never goes back',
  );

  await ada.evaluate(() => {
    room.send('say', { text: '<b>' });
    room.send('say', 2, room.players[1]);
    room.send('say', 'to myself', room.me);
    room.send('say');
    room.leave();
  });
  await ben.waitForFunction(() => room.players.length === 1);
  assert.deepEqual(await heardBy(ben, 'say'), [
    [{ text: '<b>' }, 0],
    [2, 0],
    [undefined, 0],
  ]);
  assert.deepEqual(await heardBy(ada, 'say'), []);
  assert.deepEqual([await heardBy(ben, 'join'), await heardBy(ben, 'leave')], [[[0], [1]], [[0]]]);

  for (const [mistake, complaint] of [
    ["room.send('join')", /internal name/],
    ["room.send('_ping')", /internal name/],
    ["room.send('say', 1, undefined)", /must be a player/],
    ["room.send('say', 'x'.repeat(17000))", /16 KiB/],
    ['room.me.set({ pos: { x: NaN } })', /`state.pos.x` is NaN/],
    ["room.objects.claim('a', { x: 1 })", /no option 'x'/],
    ["room.me.set({ a: '愛'.repeat(1e6) })", /16 KiB/],
    ["room.checkpoint('x'.repeat(1e6))", /48 KiB/],
    ['room.me.set(3)', /must be an object/],
    ['matchmake().on("error", () => {}), createPrivate()', /declares no `match`/],
  ]) {
    await assert.rejects(ben.evaluate(mistake), complaint);
  }
});

test('an object has one owner, changes hands without a jump, and outlives its owner', async (t) => {
  const { ada, ben, open } = await pair(t);
  const cat = await joinRelay(await open());
  const grab = (page) =>
    page.evaluate(() => room.objects.claim('coin', { state: { by: room.seat } }));
  const won = await Promise.all([ada, ben, cat].map(grab));
  assert.equal(won.filter(Boolean).length, 1);
  for (const page of [ada, ben, cat]) {
    assert.equal(
      await page.evaluate(() => room.objects.get('coin').stateRaw.by),
      won.indexOf(true),
    );
  }
  assert.equal(
    await [ada, ben, cat][won.indexOf(true)].evaluate(() => room.objects.destroy('coin')),
    true,
  );

  await ada.evaluate(() => room.objects.claim('ball', { state: { x: 0, colour: 'red' } }));
  await Promise.all([ben, cat].map((page) => page.waitForFunction(() => room.objects.get('ball'))));
  const filming = [ada, cat].map((page) =>
    film(
      page,
      () => room.objects.get('ball').state.x,
      (x) => x === 10,
    ),
  );
  assert.equal(await ben.evaluate(() => room.objects.set('ball', { x: 1 })), false);
  assert.equal(await ben.evaluate(() => room.objects.claim('ball')), false);
  await ben.evaluate(() => room.objects.claim('ball', { steal: true, state: { x: 10 } }));
  for (const frames of await Promise.all(filming)) {
    const between = frames.filter(({ value }) => value > 0 && value < 10);
    assert.ok(between.at(-1).at - between[0].at > 100, JSON.stringify(between));
    assert.equal(frames.at(-1).value, 10);
  }

  await ben.evaluate(() => (room.objects.set('ball', { x: 12 }), room.leave()));
  await ada.waitForFunction(() => room.objects.get('ball').isMine);
  assert.deepEqual(await ada.evaluate(() => room.objects.get('ball').stateRaw), {
    x: 12,
    colour: 'red',
  });
  assert.deepEqual(await heardBy(cat, 'destroy'), [['coin']]);
});

test('the host role follows whoever can do it, with the checkpoint and the latest inputs', async (t) => {
  const { server, open } = await serveBare(t);
  const link = await startProxy(t, server.url);
  const pages = [await joinRelay(await open(link.url)), await joinRelay(await open())];
  const [ada, ben] = pages;
  for (const page of pages) {
    await page.evaluate(() => {
      Object.assign(globalThis, { starts: [], stops: 0, count: 0, inputs: [] });
      room.onHost((checkpoint) => (starts.push((count = checkpoint ?? 0)), () => stops++));
      room.onHostTick(30, () => room.checkpoint(++count));
      room.inputs.on((input, from) => inputs.push([input, from.seat]));
      room.inputs.send(`from ${room.seat}`);
    });
  }
  await ada.waitForFunction(() => inputs.length === 2 && count > 20);
  assert.deepEqual(await ben.evaluate(() => [count, inputs, room.checkpoint(1)]), [0, [], false]);

  const block = (ms) =>
    ada.evaluate((end) => {
      for (const start = performance.now(); performance.now() < start + end;);
    }, ms);
  await block(1000);
  link.cut();
  await untilStatus(ada, 'reconnecting');
  await ben.evaluate(() => room.send('say', 'meanwhile'));
  await ada.evaluate(() => room.send('say', 'waited'));
  link.mend();
  for (const page of pages)
    await page.waitForFunction(() => heard.some(([name]) => name === 'say'));
  assert.deepEqual(await heardBy(ben, 'host'), []);

  await setHidden(ada, true);
  await ben.waitForFunction(() => room.players[0].input === 'from 0' && count > starts[0]);
  await ada.waitForFunction(() => stops === 1);
  const [left, [found]] = [await ada.evaluate(() => count), await ben.evaluate(() => starts)];
  assert.ok(found > 20 && found <= left, `${found} of ${left}`);
  assert.deepEqual(await ben.evaluate(() => [room.me.input, inputs]), ['from 1', []]);

  await setHidden(ada, false);
  await setHidden(ben, true);
  await ada.waitForFunction(() => room.isHost);
  await setHidden(ben, false);
  await block(4000);
  await ada.waitForFunction(() => stops === 2);
  assert.deepEqual(await heardBy(ben, 'host'), [[1], [0], [1]]);
});

test('late joiners and watchers get everything, even after a crash; a full room has a twin', async (t) => {
  const { ada, ben, game, server, open } = await pair(
    t,
    "seats: 3, saveSeconds: 0.1, lifetime: 'persistent'",
  );
  await ada.evaluate(async () => {
    room.me.set({ x: 4 });
    await Promise.all([
      room.shared.set('level', { n: 2 }),
      room.objects.claim('ball', { state: { x: 5 } }),
    ]);
  });
  const everything = () => [
    room.players[0].state.x,
    [...room.shared],
    room.objects.get('ball').state.x,
  ];
  const expected = [4, [['level', { n: 2 }]], 5];
  const { id } = await ada.evaluate(() => ({ id: room.id }));
  const watcher = await joinRelay(await open(), { room: id, watch: true });
  assert.deepEqual(await watcher.evaluate(everything), expected);

  await server.stop('SIGKILL');
  await untilStatus(ben, 'reconnecting');
  const written = ben.evaluate(() =>
    room.shared.set('during', true).then(() => room.shared.delete('during')),
  );
  await server.restart();
  assert.equal(await written, true);
  await untilStatus(ada, 'playing');
  const [cat, dan] = [await joinRelay(await open()), await joinRelay(await open())];
  assert.deepEqual(await cat.evaluate(everything), expected);
  assert.deepEqual(await dan.evaluate(() => [room.players.length, [...room.shared]]), [1, []]);
  await ada.evaluate(() => room.objects.set('ball', { x: 6 }));
  await cat.waitForFunction(() => room.objects.get('ball').state.x === 6);

  writeFileSync(
    join(game, 'game.ts'),
    readFileSync(join(game, 'game.ts'), 'utf8').replace('seats', 'precision: 0.5, seats'),
  );
  await Promise.all([ada, ben, cat, watcher].map((page) => page.close()));
  await server.deploy();
  const coarse = await joinRelay(await open(), { room: id, watch: true });
  assert.equal(await coarse.evaluate(() => room.objects.get('ball').stateRaw.x), 6);
});
