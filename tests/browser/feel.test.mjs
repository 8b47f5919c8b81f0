// The page on which `tickroom dev` shows players side by side, each on a network of their own.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  launch,
  newDevice,
  untilBothSeeBodyAlike,
  untilReloaded,
  untilStatus,
  untilTicksPass,
  whereabouts,
} from './support/browser.mjs';
import { copyGame, edit, startServer, WALKER } from './support/tickroom.mjs';

/** Gives the walker keys, pointer lock and a saved name, as a real game's view has. */
const VIEW = `
  const room = await openRoom<typeof game>({ name: localStorage.name });
  addEventListener('keydown', ({ code }) => code === 'Space' && room.input({ hop: true }));
  addEventListener('keyup', () => room.input({ hop: false }));
  addEventListener('pointerdown', (event) => event.preventDefault());
  addEventListener('dblclick', () => document.body.requestPointerLock());
`;

async function openPanes(t) {
  const game = copyGame(WALKER);
  edit(game, 'view.ts', 'await openRoom<typeof game>();', VIEW);
  const server = await startServer(t, 'dev', game);
  const [address] = await server.printed(/http:\S+\/feel(?=\s)/);
  const device = await newDevice(await launch(t), { viewport: { width: 1440, height: 900 } });
  const page = await device.newPage();
  await page.goto(address);
  return { game, page, one: await playing(page, 1), two: await playing(page, 2) };
}

function pane(page, player) {
  return page.getByRole('region', { name: `Player ${player}` });
}

/** A player's frame, once they have a seat. */
async function playing(page, player) {
  const frame = await (await pane(page, player).locator('iframe').elementHandle()).contentFrame();
  await untilStatus(frame, 'playing');
  return frame;
}

function press(page, name) {
  return page.getByRole('button', { name, exact: true }).click();
}

function slider(page, name) {
  return page.getByRole('slider', { name });
}

function untilRoundTrip(frame, least, most) {
  return frame.waitForFunction(
    ([from, to]) => tickroom.stats.roundTripMs >= from && tickroom.stats.roundTripMs <= to,
    [least, most],
  );
}

/** Waits until the figure on one of a player's graphs matches. */
function untilGraphShows(page, player, name, hasText) {
  return pane(page, player).getByRole('figure', { name }).locator('b', { hasText }).waitFor();
}

test('panes are different players in one room, up to four, and one that goes frees its seat', async (t) => {
  const { page, one } = await openPanes(t);
  await press(page, 'Add player');
  await press(page, 'Add player');
  assert.ok(await page.getByRole('button', { name: 'Add player' }).isDisabled());
  const frames = await Promise.all([1, 2, 3, 4].map((player) => playing(page, player)));
  const places = await Promise.all(frames.map(whereabouts));
  assert.equal(new Set(places.map(({ room }) => room)).size, 1);
  assert.deepEqual(places.map(({ seat }) => seat).sort(), [0, 1, 2, 3]);

  // What a game stores is its own player's.
  await one.evaluate(() => (localStorage.name = 'Ada'));
  const stored = () => ({ ...localStorage, length: localStorage.length });
  assert.deepEqual(await one.evaluate(stored), { name: 'Ada', length: 1 });
  assert.deepEqual(await frames[1].evaluate(stored), { length: 0 });

  // The goodbye is still on its way when the pane is gone.
  await slider(page, 'delay').fill('300');
  await press(page, 'Remove player 2');
  await one.waitForFunction(
    () => tickroom.roster.length === 3 || tickroom.roster.some((s) => s.away),
  );
  assert.equal(await one.evaluate(() => tickroom.roster.length), 3);

  await untilReloaded(one, () => press(page, 'New room'));
  await one.waitForFunction(() => tickroom.roster.length === 3);
  assert.notEqual((await whereabouts(one)).room, places[0].room);
  await pane(page, 1).getByText('Ada').waitFor();
});

test('the delay changes the measured round trip, for everyone or for one player', async (t) => {
  const { page, one, two } = await openPanes(t);
  await untilRoundTrip(one, 0, 50);
  await slider(page, 'delay').fill('200');
  await Promise.all([untilRoundTrip(one, 190, 250), untilRoundTrip(two, 190, 250)]);

  await press(page, 'Only player 2');
  await slider(page, 'delay').fill('550');
  await untilGraphShows(page, 2, 'Round trip', /^5[4-9]\d$/);
  await untilGraphShows(page, 1, 'Round trip', /^(19|2[0-4])\d$/);
  await untilGraphShows(page, 1, 'Lead', /^[1-9]\d*$/);
  await untilGraphShows(page, 1, 'Bytes', /^↓[1-9]/);
  // A command is timed by nothing but the clock, and it really does take that long.
  const tookMs = await two.evaluate(async () => {
    const start = performance.now();
    await tickroom.command('trip').catch(() => {});
    return performance.now() - start;
  });
  assert.ok(tookMs >= 550, `${tookMs} ms`);

  await press(page, 'Perfect');
  await untilRoundTrip(two, 0, 50);
});

test('jitter and loss hold messages up, and neither drop nor reorder any', async (t) => {
  const { page, one, two } = await openPanes(t);
  await one.evaluate(() => {
    globalThis.hops = [];
    tickroom.on('hop', ({ count }) => hops.push(count));
    tickroom.subscribe(() => (globalThis.wasCut ||= tickroom.status !== 'playing'));
  });
  // With no delay, each of these alone has to account for the round trip.
  await untilRoundTrip(one, 0, 50);
  await slider(page, 'Jitter').fill('200');
  await untilRoundTrip(one, 150, 450);
  await slider(page, 'Jitter').fill('0');
  await untilRoundTrip(one, 0, 50);
  await press(page, 'Only player 1');
  await slider(page, 'Loss').fill('20');
  await untilRoundTrip(one, 150, Infinity);

  await slider(page, 'Jitter').fill('100');
  while (await one.evaluate(() => hops.length < 10)) {
    await two.evaluate(() => [true, false].forEach((hop) => tickroom.input({ hop })));
    await untilTicksPass(two, 3);
  }
  assert.deepEqual(await one.evaluate(() => hops.slice(0, 10)), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);

  // Input that a stall makes late is what causes corrections.
  await untilGraphShows(page, 1, 'Corrections', /^0$/);
  const zigzag = await one.evaluate(() =>
    setInterval(() => tickroom.input({ x: Math.random() * 2 - 1 }), 50),
  );
  await untilGraphShows(page, 1, 'Corrections', /^[1-9]/);
  await one.evaluate((timer) => clearInterval(timer) ?? tickroom.input({ x: 0 }), zigzag);
  await press(page, 'Perfect');
  await untilRoundTrip(one, 0, 50);
  await untilBothSeeBodyAlike(one, two);
  assert.equal(await one.evaluate(() => wasCut), false);
});

test('the marked pane has the keyboard, keeps it through a slider, and can lock the pointer', async (t) => {
  const { page, one, two } = await openPanes(t);
  async function hop(player, frame, count) {
    await pane(page, player).getByText('Keyboard').waitFor();
    assert.equal(await page.locator('.has-keyboard').count(), 1);
    await page.keyboard.press('Space');
    await frame.waitForFunction((wanted) => tickroom.me.hops === wanted, count);
  }

  await hop(1, one, 1);
  await pane(page, 2).locator('iframe').click();
  await hop(2, two, 1);
  await slider(page, 'delay').click({ position: { x: 30, y: 10 } });
  await hop(2, two, 2);

  await pane(page, 2).locator('iframe').dblclick();
  await two.waitForFunction(() => document.pointerLockElement === document.body);
  await pane(page, 2).getByText('Esc frees the mouse').waitFor();
  await page.keyboard.press('Alt+1');
  await two.waitForFunction(() => document.pointerLockElement === null);
  await hop(1, one, 2);
});

test('seats, settings and the keyboard outlast a save, and a reload of the whole page', async (t) => {
  const { game, page, two } = await openPanes(t);
  await press(page, 'Add player');
  await pane(page, 2).locator('iframe').click();
  await press(page, 'Only player 2');
  await press(page, 'Overseas');
  const seats = () => Promise.all([1, 2, 3].map((n) => playing(page, n).then(whereabouts)));
  const before = await seats();

  async function check() {
    for (const player of [1, 2, 3]) {
      await pane(page, player).frameLocator('iframe').getByText('Strolling').waitFor();
    }
    assert.deepEqual(await seats(), before);
    assert.equal(await slider(page, 'delay').inputValue(), '150');
    await untilRoundTrip(await playing(page, 2), 145, 240);
    await untilRoundTrip(await playing(page, 1), 0, 50);
  }

  edit(game, 'view.ts', 'Walking', 'Strolling');
  await check();
  await page.keyboard.press('Space');
  await two.waitForFunction(() => tickroom.me.hops === 1);
  await page.reload();
  await check();
});

test('`serve` has no such page, and adds nothing to the game', async (t) => {
  const servers = ['dev', 'serve'].map((command) => startServer(t, command, copyGame(WALKER)));
  const [dev, serve] = await Promise.all(servers);
  for (const file of ['', '/page.js', '/relay.js', '/announce.js', '/style.css']) {
    const status = async ({ url }) => (await fetch(`${url}_tickroom/feel${file}`)).status;
    assert.deepEqual([await status(dev), await status(serve)], [200, 404], file);
  }
  assert.match(await (await fetch(dev.url)).text(), /_tickroom\/dev/);
  assert.doesNotMatch(await (await fetch(serve.url)).text(), /_tickroom\/(dev|feel)/);
});
