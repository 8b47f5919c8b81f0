// Replays of a server's rounds, through the examples' own views.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice, untilTicksPass } from './support/browser.mjs';
import { untilEnd } from './support/solo.mjs';
import { COINS, copyGame, edit, startServer, temporaryFolder } from './support/tickroom.mjs';

const inClient = (page, code) => page.evaluate(`import('./_tickroom/client.js').then(${code})`);

test('a round of coins plays with pause, speed, seeking and following, and needs no rules', async (t) => {
  const game = copyGame(COINS);
  edit(game, 'game.ts', 'seconds: 60, breakSeconds: 8', 'seconds: 4, breakSeconds: 60');
  const [server, browser] = await Promise.all([startServer(t, 'serve', game), launch(t)]);
  const player = await enter(await newDevice(browser), server.url);
  await player.keyboard.down('ArrowRight');
  await player.waitForFunction(() => tickroom.round.phase === 'over');
  const results = await player.evaluate(() => tickroom.round.results);
  const [{ link, round }] = await inClient(player, '({ replays }) => replays.ofRoom(tickroom.id)');
  assert.equal(round, 1);
  const { me } = await inClient(player, "({ boards }) => boards.top('best')");
  assert.deepEqual([me.score, me.link], [results.find(({ seat }) => seat === 0).score, link]);
  await player.close();
  edit(game, 'view.ts', 'startDrawing(room);', "throw new Error('a later view');");
  await server.deploy();

  const device = await newDevice(browser, undefined, /no such replay|a later view/);
  const asked = [];
  device.on('request', (request) => asked.push(request.url()));
  const page = await enter(device, link, 'watching');
  await untilTicksPass(page, 2);
  await page.getByRole('button', { name: 'Pause' }).click();
  const at = (seconds) =>
    page.evaluate(async (to) => {
      tickroom.replay.seconds = to;
      while (tickroom.replay.seeking) await new Promise(requestAnimationFrame);
      return JSON.stringify([
        tickroom.tick,
        tickroom.all('runner'),
        tickroom.all('coin'),
        tickroom.round.phase,
      ]);
    }, seconds);
  const [early, late] = [await at(1), await at(3)];
  assert.notEqual(early, late);
  assert.deepEqual([await at(1), await at(3)], [early, late]);

  await page.getByLabel('Follow').selectOption('2');
  assert.deepEqual(
    await page.evaluate(() => [tickroom.seat, tickroom.me.seat, tickroom.replay.paused]),
    [null, 2, true],
  );
  assert.match(await page.evaluate(() => tickroom.replay.link), /\?replay=\w+&follow=2$/);
  await page.getByLabel('Position').fill('0');
  await page.getByLabel('Speed').selectOption('8');
  await page.getByRole('button', { name: 'Play' }).click();
  await untilEnd(page);
  assert.equal(await page.evaluate(() => tickroom.replay.speed), 8);
  assert.deepEqual(await page.evaluate(() => tickroom.round.results), results);
  await page.locator('#results').waitFor();
  assert.deepEqual(
    asked.filter((url) => /rules\.|socket/.test(url)),
    [],
  );
  assert.equal((await fetch(new URL('_tickroom/rules.js', page.url()))).status, 404);

  await page.goto(page.url().replace(/replay=\w+/, 'replay=0123456789abcdef0123'));
  await Promise.all([
    page.waitForEvent('pageerror', ({ message }) => message === 'a later view'),
    page.getByRole('button', { name: 'Go to the game' }).click(),
  ]);
  assert.equal(page.url(), server.url);
});

function writeGame(files) {
  const game = temporaryFolder();
  const page = '<!doctype html><script type="module" src="./view.ts"></script>';
  for (const [name, text] of Object.entries({ 'index.html': page, ...files }))
    writeFileSync(join(game, name), text);
  return game;
}

test('a view that calls matchmake shows a match from its link', async (t) => {
  const game = writeGame({
    'game.ts': `import { defineGame } from 'tickroom';
      export const game = defineGame({ replays: true, match: { preset: 'duel', win: 'highScoreInTime', seconds: 1, countdownSeconds: 0 } });`,
    'rules.ts': `import { game } from './game';
      export default game.rules({ tick(world) { if (world.round.phase === 'live') world.seats[1].score += 1; } });`,
    'view.ts': `import { matchmake } from 'tickroom/client';
      matchmake().on('matchEnded', (result) => (globalThis.ended ??= { ...result, room: tickroom.id }));`,
  });
  const [{ url }, browser] = await Promise.all([startServer(t, 'serve', game), launch(t)]);
  const pages = await Promise.all([1, 2].map(async () => enter(await newDevice(browser), url)));
  const endOf = async (page) => (await page.waitForFunction(() => globalThis.ended)).jsonValue();
  const { places } = await endOf(pages[0]);
  const [{ link }] = await inClient(pages[0], '({ replays }) => replays.ofRoom(ended.room)');
  const viewer = await enter(await newDevice(browser), link, 'watching');
  assert.deepEqual((await endOf(viewer)).places, places);
});

test('a game with its own engine submits a log, and gets it back from the link', async (t) => {
  const game = writeGame({
    'game.ts': `import { defineGame } from 'tickroom';
      const verify = (log: number[], { seed }) => log.length + (seed % 10) * 10;
      export const game = defineGame({ boards: { own: { verify } } });`,
    'view.ts': `import { boards, replays } from 'tickroom/client';
      Object.assign(globalThis, { boards, replays });`,
  });
  const [{ url }, browser] = await Promise.all([startServer(t, 'serve', game), launch(t)]);
  const page = await (await newDevice(browser)).newPage();
  await page.goto(url);
  const { seed, verdict } = await page.evaluate(async () => {
    const ticket = await boards.ticket();
    return { ...ticket, verdict: await boards.submit(ticket, [4, 5, 6]) };
  });
  assert.deepEqual([verdict.score, verdict.rank], [3 + (seed % 10) * 10, 1]);
  await page.goto(verdict.link);
  const shown = await page.evaluate(() =>
    replays.log(new URLSearchParams(location.search).get('replay')),
  );
  assert.deepEqual(shown, { log: [4, 5, 6], seed });
});
