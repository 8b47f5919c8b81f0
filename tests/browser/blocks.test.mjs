// The blocks example, on a desktop and on a phone.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { DESKTOP, enter, launch, newDevice, PHONE } from './support/browser.mjs';
import { untilReloaded, untilTicksPass } from './support/browser.mjs';
import { copyGame, edit, ROOT, startServer } from './support/tickroom.mjs';

const BLOCKS = join(ROOT, 'examples/blocks');

async function serve(t, game = BLOCKS) {
  const { url } = await startServer(t, 'serve', game);
  const browser = await launch(t);
  return async (screen) => enter(await newDevice(browser, screen), `${url}?room=test`);
}

const untilDealt = (page, count) => page.waitForFunction((n) => tickroom.me?.dealt >= n, count);
const boardOf = (page) =>
  page.evaluate(() => {
    const { id, pile, piece, held, clock } = tickroom.me;
    return { id, pile, piece, held, clock };
  });

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** A finger on the well, whose events are 30 ms apart however slow the machine is. */
async function swipe(page, across, down) {
  const { x, y, width } = await page.locator('#well').boundingBox();
  const point = (column, row) => [{ x: x + (column * width) / 10, y: y + (row * width) / 10 }];
  const session = await page.context().newCDPSession(page);
  let timestamp = Date.now() / 1000;
  const touch = (type, touchPoints) =>
    session.send('Input.dispatchTouchEvent', { type, touchPoints, timestamp: (timestamp += 0.03) });
  await touch('touchStart', point(5, 10));
  await touch('touchMove', point(5 + across, 10 + down));
  await touch('touchEnd', []);
}

test('keys and gestures play the same pieces to the same pile', async (t) => {
  const visit = await serve(t);
  const [desktop, phone] = [await visit(DESKTOP), await visit(PHONE)];
  await desktop.click('#start');
  await Promise.all([untilDealt(desktop, 1), untilDealt(phone, 1)]);
  assert.ok(await desktop.isHidden('#pause'));

  await press(desktop, 'ArrowLeft', 'ArrowLeft', 'Space', 'KeyC', 'ArrowUp', 'Space', 'Space');
  for (const [across, down] of [
    [-2, 0],
    [0, 4],
    [0, -4],
    [0, 0],
    [0, 4],
    [0, 4],
  ]) {
    await swipe(phone, across, down);
  }
  await Promise.all([untilDealt(desktop, 5), untilDealt(phone, 5)]);
  const [typed, swiped] = [await boardOf(desktop), await boardOf(phone)];
  assert.equal(typed.pile.replaceAll('.', '').length, 12);
  assert.deepEqual([swiped.pile, swiped.held], [typed.pile, typed.held]);
  await phone.waitForFunction(({ id, pile }) => tickroom.get(id).pile === pile, typed);
  assert.equal(await phone.locator('#rivals li').count(), 3);
});

test('a stall of half a second changes no landing', async (t) => {
  const { url } = await startServer(t, 'serve', BLOCKS);
  const browser = await launch(t);
  const device = await newDevice(browser);
  let heldBack;
  await device.routeWebSocket(/socket$/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      if (heldBack) heldBack.push(() => server.send(message));
      else server.send(message);
    });
  });
  const player = await enter(device, url);
  const rival = await enter(await newDevice(browser), url);
  await player.click('#start');
  await untilDealt(player, 1);

  heldBack = [];
  await press(player, 'ArrowRight', 'ArrowUp', 'Space', 'ArrowLeft', 'Space');
  await untilDealt(player, 3);
  const seen = await boardOf(player);
  await untilTicksPass(rival, 30);
  for (const send of heldBack) send();
  heldBack = undefined;
  await rival.waitForFunction(({ id, pile }) => tickroom.get(id).pile === pile, seen);
});

test('a lone player pauses the bots too, and loses by topping out', async (t) => {
  const page = await (await serve(t))(DESKTOP);
  await page.click('[value=last]');
  await page.click('#start');
  await untilDealt(page, 1);
  await press(page, 'KeyP');
  await page.waitForFunction(() => tickroom.all('board').every((board) => board.paused));
  const paused = await boardOf(page);
  await press(page, 'Space');
  await untilTicksPass(page, 70);
  assert.deepEqual(await boardOf(page), paused);

  await page.click('#resume');
  await page.waitForSelector('#paused', { state: 'hidden' });
  await page.waitForFunction(() => {
    dispatchEvent(new KeyboardEvent('keydown', { code: 'Space' }));
    return tickroom.me.state === 'out';
  });
  await page.waitForSelector('#results li:nth-child(4).mine');
});

test('bots clear lines, and the first to the goal wins a race', async (t) => {
  const game = copyGame(BLOCKS);
  edit(game, 'game.ts', 'goal: 10_000', 'goal: 400');
  const page = await (await serve(t, game))(DESKTOP);
  await page.click('#start');
  await page.waitForFunction(() => tickroom.all('board').some((board) => board.lines > 0));
  await page.waitForSelector('#results li');
  const [winner] = await page.evaluate(() => tickroom.round.results);
  assert.ok(winner.score >= 400);
  assert.ok((await page.textContent('#title')).includes(`${winner.name} wins`));
});

test('a latecomer watches, and plays in the next round', async (t) => {
  const visit = await serve(t);
  const first = await visit(DESKTOP);
  await first.click('[value=survival]');
  await first.click('#start');
  await untilDealt(first, 1);
  const late = await visit(PHONE);
  await late.waitForSelector('#waiting');
  await late.waitForSelector('#rivals canvas');

  await first.waitForFunction(() => {
    dispatchEvent(new KeyboardEvent('keydown', { code: 'Space' }));
    return tickroom.me.state === 'out';
  });
  await late.tap('#start');
  await untilDealt(late, 1);
  assert.ok(await late.isHidden('#waiting'));
});

test('the language follows the browser, and settings are kept', async (t) => {
  const page = await (await serve(t))({ ...PHONE, locale: 'ro-RO' });
  assert.equal(await page.textContent('#start'), 'Joacă');
  await page.tap('#open');
  await page.fill('[name=name]', '<b>Ő</b>');
  await page.selectOption('[name=language]', 'hu');
  await page.check('[name=bar]');
  await untilReloaded(page, () => page.tap('#settings button'));
  assert.equal(await page.textContent('#start'), 'Játék');
  const people = await page.evaluate(() => tickroom.roster.filter((s) => s.driver === 'person'));
  assert.deepEqual(
    people.map(({ name }) => name),
    ['<b>Ő</b>'],
  );

  await page.tap('#start');
  await untilDealt(page, 1);
  await page.tap('[data-label=drop]');
  await page.waitForFunction(() => tickroom.me.pile && tickroom.me.score > 20);
  await page
    .context()
    .newPage()
    .then((second) => second.goto(page.url()));
  await page.getByRole('button', { name: 'Játék itt' }).waitFor();
});
