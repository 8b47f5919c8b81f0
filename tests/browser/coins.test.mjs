// The coins example, played as people play it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  DESKTOP,
  enter,
  launch,
  newDevice,
  overlay,
  PHONE,
  untilBothSeeBodyAlike,
  whereabouts,
} from './support/browser.mjs';
import { COINS, copyGame, edit, startServer } from './support/tickroom.mjs';

function position(page) {
  return page.evaluate(() => tickroom.me.pos);
}

/** Holds `key` until the player's runner has gone a metre along `axis`, in the direction `sign`. */
async function run(page, key, axis, sign) {
  const from = (await position(page))[axis];
  await page.keyboard.down(key);
  await page.waitForFunction((goal) => (tickroom.me.pos[goal.axis] - goal.from) * goal.sign > 1, {
    axis,
    from,
    sign,
  });
  await page.keyboard.up(key);
}

/** Waits for the results screen of round `number`, and reads it. */
async function resultsOf(page, number) {
  const read = await page.waitForFunction((wanted) => {
    if (tickroom.round.number !== wanted || document.getElementById('results').hidden) return null;
    const rows = [...document.querySelectorAll('#places li')];
    const shown = rows.map((row) => [...row.children].map((part) => part.textContent));
    return { shown, results: structuredClone(tickroom.round.results) };
  }, number);
  return read.jsonValue();
}

async function centreOf(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

test('two browsers land in one room with bots, see each other run, and finish a round', async (t) => {
  const game = copyGame(COINS);
  edit(game, 'game.ts', 'seconds: 60, breakSeconds: 8', 'seconds: 5, breakSeconds: 2');
  const { url } = await startServer(t, 'serve', game);
  const ada = await enter(await newDevice(await launch(t)), url);
  const bob = await enter(await newDevice(await launch(t)), url);

  const [adas, bobs] = [await whereabouts(ada), await whereabouts(bob)];
  assert.equal(adas.room, bobs.room);
  assert.notEqual(adas.seat, bobs.seat);
  for (const page of [ada, bob]) {
    await page.waitForFunction(() => {
      const drivers = tickroom.roster.map((seat) => seat.driver).toSorted();
      return drivers.join() === 'bot,bot,person,person' && tickroom.all('runner').length === 4;
    });
  }

  await run(ada, 'KeyD', 'x', 1);
  await untilBothSeeBodyAlike(ada, bob);
  await run(bob, 'ArrowUp', 'y', -1);
  await untilBothSeeBodyAlike(bob, ada);

  const next = await ada.evaluate(() => tickroom.round.number + 1);
  const [seenByAda, seenByBob] = await Promise.all([resultsOf(ada, next), resultsOf(bob, next)]);
  assert.deepEqual(seenByAda, seenByBob);
  const { shown, results } = seenByAda;
  assert.equal(results.length, 4);
  assert.ok(results[0].score > 0, 'someone took a coin');
  assert.deepEqual(
    shown,
    results.map(({ name, place, score }) => [name, String(place), String(score)]),
  );
  await ada.locator('#results').waitFor({ state: 'hidden' });
});

test('a key tapped between two frames still dashes, and the dash then has to recharge', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const page = await enter(await newDevice(await launch(t)), url);
  const tap = () =>
    page.evaluate(() => {
      dispatchEvent(new KeyboardEvent('keydown', { code: 'Space' }));
      dispatchEvent(new KeyboardEvent('keyup', { code: 'Space' }));
    });
  const from = await position(page);

  await tap();
  await page.waitForFunction((x) => tickroom.me.pos.x > x + 3, from.x);
  const ready = await page.evaluate(() => tickroom.me.dashReady);
  await page.waitForFunction((tick) => tickroom.tick > tick + 5, ready);
  assert.equal(await page.evaluate(() => tickroom.me.dashReady), ready, 'one tap is one dash');

  await tap();
  await page.waitForFunction((tick) => tickroom.me.dashReady > tick, ready);
});

test('on a phone, one thumb steers while the other dashes', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const device = await newDevice(await launch(t), PHONE);
  const page = await enter(device, url);
  const screen = await device.newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send('Input.dispatchTouchEvent', { type, touchPoints });

  const arena = await page.locator('#arena').boundingBox();
  assert.ok(arena.x >= 0 && arena.x + arena.width <= PHONE.viewport.width, 'the arena fits');
  assert.ok(arena.y + arena.height < (await page.locator('#stick').boundingBox()).y);

  const stick = await centreOf(page, '#stick');
  const thumb = { id: 0, x: stick.x, y: stick.y - 60 };
  const from = await position(page);
  await touch('touchStart', { id: 0, ...stick });
  await touch('touchMove', thumb);
  await page.waitForFunction((y) => tickroom.me.pos.y < y - 1, from.y);

  await touch('touchStart', thumb, { id: 1, ...(await centreOf(page, '#dash')) });
  await page.waitForFunction(() => tickroom.me.dashReady > 0);

  // Along the wall, where only letting go can stop the runner.
  await touch('touchMove', { id: 0, x: stick.x + 15, y: stick.y });
  await page.waitForFunction(() => tickroom.me.vel.x > 1);
  await touch('touchEnd');
  await page.waitForFunction(() => tickroom.me.vel.x === 0);
  assert.ok((await position(page)).x < 10, 'it stopped before the corner');
});

test('a name is shown to others as text, and the invitation leads to the same room', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), `${url}?room=attic`);

  await ada.click('#profile');
  await ada.getByLabel('Your name').clear();
  await ada.getByLabel('Your name').pressSequentially('<i>Ada</i> was');
  await ada.keyboard.press('Enter');
  await ada.locator('#profile').getByText('<i>Ada</i> was').waitFor();
  await ada.keyboard.press('Escape');
  await ada.getByRole('button', { name: 'Invite' }).click();
  const invitation = await ada.getByLabel("This room's link").inputValue();

  const bob = await enter(await newDevice(browser), invitation);
  assert.equal((await whereabouts(bob)).room, 'attic');
  await bob.locator('#scores').getByText('<i>Ada</i> was').waitFor();
});

test('the page says why it cannot join a full room, and when its server has gone', async (t) => {
  const game = copyGame(COINS);
  edit(game, 'game.ts', 'seats: 8', 'seats: 1');
  edit(game, 'game.ts', 'keep: 4', 'keep: 1');
  const server = await startServer(t, 'serve', game);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), `${server.url}?room=tiny`);

  const bob = await (await newDevice(browser, DESKTOP, /Every seat/)).newPage();
  await bob.goto(`${server.url}?room=tiny`);
  await bob.getByRole('alert').getByText('Could not join').waitFor();
  assert.match(await bob.getByRole('alert').textContent(), /Every seat .* is taken/);

  await server.stop();
  await overlay(ada).getByText('Reconnecting…').waitFor();
});

test('a bot plays for a runner whose player is away', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), url);
  const bob = await enter(await newDevice(browser), url);
  const { seat } = await whereabouts(bob);

  await bob.close();
  await ada.waitForFunction(
    (index) => tickroom.roster.some((it) => it.index === index && it.away && it.score >= 3),
    seat,
  );
});

test('every bot keeps finding coins among the walls', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const page = await enter(await newDevice(await launch(t)), url);
  await page.waitForFunction(() => {
    const bots = tickroom.roster.filter((seat) => seat.driver === 'bot');
    return bots.length === 3 && bots.every((bot) => bot.score >= 10);
  });
});
