// Solo runs in a real browser: playing, submitting and rewatching, with and without a network.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  enter,
  launch,
  newDevice,
  overlay,
  setHidden,
  untilReloaded,
  untilTicksPass,
} from './support/browser.mjs';
import { TAPS, entriesOf, play, score, startTaps, untilEnd } from './support/solo.mjs';
import { BINARY, copyGame, edit, startServer, temporaryFolder } from './support/tickroom.mjs';

const SUBMIT = '**/_tickroom/submit';

test('a run answers on the next frame, opens no socket, and earns the points in flight at its end', async (t) => {
  const { server, device } = await startTaps(t);
  const page = await device.newPage();
  const asked = [];
  page.on('request', (request) => asked.push(request.url()));
  page.on('websocket', (socket) => asked.push(socket.url()));
  await page.goto(server.url);
  await page.waitForFunction(() => globalThis.tickroom?.me);
  const moved = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    tickroom.input({ x: 1 });
    await new Promise(requestAnimationFrame);
    return tickroom.me.pos.x;
  });
  assert.ok(moved > 0);

  await play(page, 3);
  const verdict = await page.evaluate(async () => {
    const both = [tickroom.submit(), tickroom.submit()];
    return {
      ...(await both[0]),
      isSame: both[0] === both[1],
      atEnd: tickroom.round.results[0].score,
    };
  });
  assert.ok(verdict.atEnd < 6, 'some points were still in flight');
  assert.deepEqual(
    [verdict.score, verdict.rank, verdict.improved, verdict.isSame],
    [6, 1, true, true],
  );
  assert.deepEqual(verdict.boards.today, { score: 6, rank: 1, best: 6, improved: true });
  assert.deepEqual(await entriesOf(server.url), [`${verdict.name} 6`]);
  assert.deepEqual(await page.evaluate(() => heard), ['predicted', 'predicted', 'predicted']);
  assert.equal(asked.filter((url) => url.endsWith('/submit')).length, 1);
  assert.deepEqual(
    asked.filter((url) => /socket|replica\./.test(url)),
    [],
  );
  await assert.rejects(
    page.evaluate(() => tickroom.command('stop')),
    /run is over/,
  );
});

test('a run stands still while it is paused, hidden or waiting for input, and cannot be submitted unfinished', async (t) => {
  const { page } = await startTaps(t);
  const ticksIn = (frames) =>
    page.evaluate(async (count) => {
      await new Promise(requestAnimationFrame);
      const { tick } = tickroom;
      for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
      return tickroom.tick - tick;
    }, frames);
  await page.evaluate(() => (tickroom.paused = true));
  assert.equal(await ticksIn(20), 0);
  await page.evaluate(() => (tickroom.paused = false));
  await setHidden(page, true);
  assert.equal(await ticksIn(20), 0);
  await setHidden(page, false);
  assert.ok((await ticksIn(20)) > 0);
  await assert.rejects(
    page.evaluate(() => tickroom.submit()),
    /once its round is over/,
  );

  await page.evaluate(async () => {
    tickroom.leave();
    await (await import('./_tickroom/client.js')).openRoom({ solo: true, waitForInput: true });
    tickroom.input({ x: 0, tap: false });
  });
  assert.equal(await ticksIn(20), 0);
  await page.evaluate(() => tickroom.input({ x: 1 }));
  assert.ok((await ticksIn(20)) > 0);
});

test('offline, a run plays, says that it is unranked, and is rewatched with its ghost', async (t) => {
  const { page, device, game } = await startTaps(t);
  await device.setOffline(true);
  await page.evaluate(() => tickroom.restart());
  assert.deepEqual(await page.evaluate(() => [tickroom.run.ranked, tickroom.run.error.code]), [
    false,
    'unranked',
  ]);
  await overlay(page).getByText('Unranked run').waitFor();

  const area = await page.locator('main').boundingBox();
  const secondsAfterMove = async (x) => {
    await page.mouse.move(area.x + x, area.y + 50);
    await untilTicksPass(page, 12);
    return page.evaluate(() => (tickroom.tick - 1) / tickroom.tickRate);
  };
  const [first, second] = [await secondsAfterMove(20), await secondsAfterMove(180)];
  await play(page, 2);
  await page.locator('tickroom-sign').getByText('This run is unranked').waitFor();
  await assert.rejects(
    page.evaluate(() => tickroom.submit()),
    /unranked/,
  );

  const luck = await page.evaluate(() => (tickroom.rewatch(), tickroom.me.luck));
  assert.deepEqual(await page.evaluate(() => [tickroom.status, tickroom.replay.link]), [
    'watching',
    null,
  ]);
  await untilEnd(page);
  const shown = () =>
    page.evaluate(() => [tickroom.me.score, tickroom.me.luck, tickroom.all('mote').length]);
  assert.deepEqual(await shown(), [4, luck, 2]);
  // Just before it moved on, the pointer had not drifted from where it rested.
  for (const [seconds, x] of [
    [first - 0.15, 20],
    [second - 0.15, 180],
  ]) {
    await page.evaluate((to) => (tickroom.replay.seconds = to), seconds);
    const ghost = await page.locator('tickroom-ghost .ghost').boundingBox();
    assert.ok(Math.abs(ghost.x + ghost.width / 2 - area.x - x) < 1, `${ghost.x} for ${x}`);
  }
  assert.deepEqual(await shown(), [0, luck, 0]);

  // On a clock that races, a seek gets only a step a frame, and ends in the same state.
  const wound = await page.evaluate(async () => {
    const [now, ticks] = [performance.now, new Set()];
    let skipped = 0;
    performance.now = () => now.call(performance) + (skipped += 100);
    tickroom.rewatch();
    tickroom.replay.seconds = tickroom.replay.duration;
    while (tickroom.replay.seeking) {
      ticks.add(tickroom.tick);
      await new Promise(requestAnimationFrame);
    }
    performance.now = now;
    return ticks.size;
  });
  assert.ok(wound > 3, `it showed ${wound} ticks on the way`);
  assert.deepEqual(await shown(), [4, luck, 2]);

  await page.getByRole('button', { name: 'Back' }).click();
  assert.deepEqual(
    await page.evaluate(() => [tickroom.status, tickroom.replay, tickroom.round.phase]),
    ['playing', null, 'over'],
  );
  assert.deepEqual(await shown(), [4, luck, 2]);
  assert.equal(await page.locator('tickroom-replay, tickroom-ghost').count(), 0);

  const file = join(temporaryFolder(), 'run.replay');
  writeFileSync(file, Buffer.from(await page.evaluate(() => [...tickroom.run.serialize()])));
  const report = JSON.parse(execFileSync(BINARY, ['replay', file, game, '--json']));
  assert.deepEqual([report.score, report.sameState], [4, true]);
});

test('a submission outlasts a lost answer and a closed tab, and counts once', async (t) => {
  const { page, device, server } = await startTaps(t);
  await play(page, 1);
  let tries = 0;
  await device.route(SUBMIT, async (route) => {
    if (++tries > 1) return route.continue();
    await route.fetch();
    return route.abort();
  });
  const verdict = await page.evaluate(() => tickroom.submit({ name: 'One' }));
  assert.deepEqual([tries, verdict.improved], [2, true]);

  await device.unroute(SUBMIT);
  await page.evaluate(() => tickroom.restart());
  await play(page, 2);
  await page.route(SUBMIT, (route) => route.abort());
  await page.evaluate(() => void tickroom.submit({ name: 'Two' }));
  await page.locator('tickroom-sign').getByText('Kept on this device').waitFor();
  await page.close();
  assert.deepEqual(await entriesOf(server.url), ['One 2']);

  const next = await enter(device, server.url);
  await next.locator('tickroom-board').getByText('Two').waitFor();
  assert.deepEqual(await entriesOf(server.url), ['Two 4', 'One 2']);
  assert.equal(await next.evaluate(() => tickroom.run.name), 'Two');
  await next.waitForFunction(() => !Object.keys(localStorage).some((key) => key.includes(':run:')));
});

test('a refusal reaches the player and the log', async (t) => {
  const { page, device, server } = await startTaps(t);
  await play(page, 1);
  await device.route(SUBMIT, (route) =>
    route.continue({ postData: { ...route.request().postDataJSON(), score: 99 } }),
  );
  const code = await page.evaluate(() => tickroom.submit().catch((error) => error.code));
  assert.equal(code, 'wrong-score');
  await page.locator('tickroom-sign').getByText('The run earns 2, and not 99').waitFor();
  await server.printed(/refused a run of player \w+: wrong-score: The run earns 2/);
});

test('a run that spans a deploy counts, and old replays play on their own page', async (t) => {
  const { page, game, server, browser } = await startTaps(t);
  const first = await score(page, 2, { name: 'Early' });
  edit(game, 'steps.ts', 'self.score += 1', 'self.score += 100');
  edit(game, 'view.ts', 'version: 1', 'version: 2');
  edit(game, 'game.ts', 'luck: f.u16()', 'extra: f.u8(), luck: f.u32()');
  await server.deploy();
  await play(page, 3);
  assert.equal((await page.evaluate(() => tickroom.submit({ name: 'Late' }))).score, 6);
  await untilReloaded(page, () => page.evaluate(() => void tickroom.restart()));
  assert.equal((await score(page, 1, { name: 'New' })).score, 101);

  await server.stop();
  await server.restart();
  const viewer = await enter(
    await newDevice(browser, undefined, /no such replay/),
    first.link,
    'watching',
  );
  await untilEnd(viewer);
  assert.deepEqual(await viewer.evaluate(() => [version, tickroom.me.score, heard]), [
    1,
    4,
    ['plain', 'plain'],
  ]);
  assert.equal(await viewer.evaluate(() => saves.add('taps', 1)), 'skipped');
  assert.equal((await viewer.evaluate(() => tickroom.submit())).score, 4);
  await untilReloaded(viewer, () => viewer.getByRole('button', { name: 'Back' }).click());
  assert.deepEqual([viewer.url(), await viewer.evaluate(() => version)], [server.url, 2]);

  // A page of today's build can show it too, through the client that came with it.
  const shown = await viewer.evaluate(async (replay) => {
    const room = await (
      await import('./_tickroom/client.js')
    ).openRoom({ replay, controls: false });
    room.replay.seconds = room.replay.duration;
    while (room.replay.seeking) await new Promise(requestAnimationFrame);
    return [room.me.score, 'extra' in room.me];
  }, first.replay);
  assert.deepEqual(shown, [4, false]);

  await viewer.goto(`${server.url}?replay=0123`);
  await overlay(viewer).getByText('There is no such replay').waitFor();
});

test('under dev, a change to the rules alone reloads a solo page, and their errors reach its console', async (t) => {
  const game = copyGame(TAPS);
  const { url } = await startServer(t, 'dev', game);
  const page = await enter(await newDevice(await launch(t)), url);
  assert.equal((await score(page, 1)).score, 2);
  const thrown = "self.score += 1; if (self.score > 0) throw new Error('no bonus');";
  await untilReloaded(page, () => edit(game, 'rules.ts', 'self.score += 1;', thrown));
  const printed = page.waitForEvent('console', (line) => line.text().includes('no bonus'));
  assert.equal((await score(page, 1)).score, 1);
  await printed;
});
