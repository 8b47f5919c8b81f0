// A page whose link drops, or which is reloaded, hidden, left or replaced.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  countTraffic,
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
import { CARDS, copyGame, edit, startServer, WALKER } from './support/tickroom.mjs';

/** Ada plays through a link that the test controls. Bob keeps the room going, and sees her. */
async function adaAndBob(t, game = WALKER) {
  const { url } = await startServer(t, 'serve', game);
  const link = await startProxy(t, url);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), link.url);
  const bob = await enter(await newDevice(browser), url);
  const untilAdaIsAway = (away) =>
    bob.waitForFunction((wanted) => tickroom.roster[0].away === wanted, away);
  return { url, link, browser, ada, bob, untilAdaIsAway };
}

test('a cut link shows, takes no keys, and mends with the controls as they now are', async (t) => {
  const { link, ada, bob, untilAdaIsAway } = await adaAndBob(t);
  const seated = await whereabouts(ada);
  const body = await ada.evaluateHandle(() => tickroom.me);
  await ada.evaluate(() => {
    tickroom.input({ x: 1 });
    document.body.appendChild(document.createElement('input')).focus();
  });

  link.cut();
  await untilStatus(ada, 'reconnecting');
  assert.equal(await reasonOf(ada), 'connection-lost');
  await overlay(ada).getByRole('status').getByText('Reconnecting…').waitFor();
  await untilAdaIsAway(true);
  await ada.keyboard.type('a d');
  assert.equal(await ada.locator('input').inputValue(), 'a d');
  assert.notEqual(
    await ada.evaluate(() => document.elementFromPoint(innerWidth / 2, 30).localName),
    'tickroom-overlay',
  );
  await ada.evaluate(() => tickroom.input({ x: -1, hop: true }));

  link.mend();
  await bob.waitForFunction(() => tickroom.all('walker')[0].vel.x < 0);
  await overlay(ada).waitFor({ state: 'detached' });
  assert.equal(await reasonOf(ada), null);
  assert.deepEqual(await whereabouts(ada), seated);
  assert.ok(await body.evaluate((before) => before === tickroom.me));
  assert.equal(await ada.evaluate(() => tickroom.me.hops), 0, 'a press is not saved up');
});

test('a banner waits half a second, so a blip shows none', async (t) => {
  const { link, ada } = await adaAndBob(t);
  await ada.clock.install();
  await ada.clock.pauseAt(Date.now() + 60_000);

  link.cut();
  await overlay(ada).waitFor({ state: 'attached' });
  await ada.clock.runFor(490);
  assert.equal(await overlay(ada).getByText('Reconnecting…').count(), 0);
  await ada.clock.runFor(20);
  assert.equal(await overlay(ada).getByText('Reconnecting…').count(), 1);
});

test('commands run once and in order, across a link that goes silent', async (t) => {
  const { link, ada, bob } = await adaAndBob(t, CARDS);
  await ada.evaluate(() => {
    globalThis.sent = [tickroom.command('count', { number: 1 })];
    tickroom.subscribe(() => {
      if (tickroom.reason?.code !== 'timed-out' || sent.length !== 3) return;
      sent.push(tickroom.command('count', { number: 4 }));
    });
    return sent[0];
  });
  const count = (number) =>
    ada.evaluate((value) => sent.push(tickroom.command('count', { number: value })), number);

  // The first runs but its answer is lost. The second never arrives.
  link.silence('down');
  await count(2);
  await bob.waitForFunction(() => tickroom.shared.counted.length === 2);
  link.silence('up', 'down');
  await count(3);

  await ada.waitForFunction(() => sent.length === 4);
  await ada.evaluate(() => Promise.all(sent));
  await bob.waitForFunction(() => tickroom.shared.counted.includes(4));
  assert.deepEqual(await bob.evaluate(() => tickroom.shared.counted), [1, 2, 3, 4]);
});

test('a hidden tab reconnects when it is shown, and a room that was left never does', async (t) => {
  const { link, ada, bob, untilAdaIsAway } = await adaAndBob(t);
  const traffic = countTraffic(ada);

  await setHidden(ada, true);
  link.cut();
  await untilStatus(ada, 'reconnecting');
  link.mend();
  await untilTicksPass(bob, 20);
  assert.equal(traffic.sockets, 0);
  await setHidden(ada, false);
  await untilStatus(ada, 'playing');
  await untilAdaIsAway(false);

  link.cut();
  await overlay(ada).getByText('Reconnecting…').waitFor();
  const waiting = await ada.evaluate(() => {
    const command = tickroom.command('trip');
    tickroom.leave();
    return command.catch((error) => error.code);
  });
  assert.equal(waiting, 'closed');
  const { sockets } = traffic;
  link.mend();
  await untilTicksPass(bob, 30);
  assert.equal(traffic.sockets, sockets);
  assert.equal(await reasonOf(ada), null);
  assert.equal(await overlay(ada).count(), 0);
});

test('a page in the back-forward cache is away, and plays on when it comes back', async (t) => {
  const { link, ada, bob, untilAdaIsAway } = await adaAndBob(t);
  await ada.evaluate(() => {
    // A page that was loaded anew would not have this listener.
    addEventListener('pageshow', () => tickroom.input({ x: 1 }));
  });

  await ada.goto(new URL('/healthz', link.url).href);
  await untilAdaIsAway(true);
  await ada.evaluate(() => history.back());
  await bob.waitForFunction(() => tickroom.all('walker')[0].vel.x > 0);
});

test('a second tab takes the seat, until the first asks to play here', async (t) => {
  const { link, ada, bob } = await adaAndBob(t);
  const seated = await whereabouts(ada);
  const traffic = countTraffic(ada);

  const second = await enter(ada.context(), link.url);
  const playHere = overlay(ada).getByRole('alert').getByRole('button', { name: 'Play here' });
  await playHere.waitFor();
  await ada.keyboard.press('Space');
  await untilTicksPass(bob, 10);
  assert.deepEqual(traffic, { loads: 0, sockets: 0 });

  await untilReloaded(ada, () => playHere.press('Enter'));
  assert.deepEqual(await whereabouts(ada), seated);
  await untilStatus(second, 'closed');
  assert.equal(await reasonOf(second), 'replaced');
});

test('a reload brings a player back to their seat, and a watcher to its room', async (t) => {
  const game = copyGame(WALKER);
  edit(game, 'game.ts', 'seats: 4', 'seats: 2');
  const { url, browser, ada, bob } = await adaAndBob(t, game);
  const watcher = await enter(await newDevice(browser), `${url}?watch`, 'watching');
  const [seated, watched] = [await whereabouts(ada), await whereabouts(watcher)];

  // A new watcher would now be sent to a second, fuller room.
  for (let count = 0; count < 2; count++) await enter(await newDevice(browser), url);
  await bob.evaluate(() => tickroom.leave());
  await ada.waitForFunction(() => tickroom.roster.length === 1);

  await untilReloaded(ada, () => ada.reload());
  assert.deepEqual(await whereabouts(ada), seated);
  await untilReloaded(watcher, () => watcher.reload(), 'watching');
  assert.deepEqual(await whereabouts(watcher), watched);
});
