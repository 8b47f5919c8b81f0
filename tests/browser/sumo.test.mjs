// The sumo example: duels in a relay room, with a ball that changes hands and a crate that outlives
// its host.

import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch, newDevice, PHONE, setHidden } from './support/browser.mjs';
import { copyGame, edit, ROOT, startServer } from './support/tickroom.mjs';

/** Every pixel is drawn by the processor. */
const SMALL = { viewport: { width: 340, height: 520 } };
/** In metres a second, a little more than a wrestler can push the crate at. */
const CRATE_SPEED = 3;

/** Sumo with short waits, and so much time and room that a slow machine loses nobody a bout. */
async function serveSumo(t) {
  const game = copyGame(join(ROOT, 'examples/sumo'));
  symlinkSync(join(ROOT, 'node_modules'), join(game, 'node_modules'), 'junction');
  edit(game, 'game.ts', 'seconds: 45', 'seconds: 300');
  edit(game, 'game.ts', 'countdownSeconds: 3', 'countdownSeconds: 1, breakSeconds: 1');
  edit(game, 'game.ts', 'holdSeconds: 10', 'holdSeconds: 6');
  edit(game, 'ring.ts', 'floor: 6, rope: 5', 'floor: 13, rope: 12');
  return (await startServer(t, 'serve', game)).url;
}

async function visit(browser, url, screen = SMALL) {
  const page = await (await newDevice(browser, screen)).newPage();
  await page.goto(url);
  return page;
}

const untilMatchIs = (page, status) => page.waitForSelector(`body[data-status=${status}]`);
const untilShown = (page, id, text) => page.locator(id, { hasText: text }).waitFor();
const roomOf = (page) => page.evaluate(() => tickroom.id);

/** Waits for their bout to begin, and returns its host and then the other. */
async function hostFirst(pages) {
  await Promise.all(pages.map((page) => untilMatchIs(page, 'playing')));
  return (await pages[0].evaluate(() => tickroom.isHost)) ? pages : pages.toReversed();
}

/** The keys that lead from a wrestler's start towards the middle, and away from it. */
async function keysOf(page) {
  const isLeft = await page.evaluate(() => tickroom.seat % 2 === 0);
  return isLeft ? { forward: 'KeyD', back: 'KeyA' } : { forward: 'KeyA', back: 'KeyD' };
}

/** Runs at the ball until it is theirs, or at the rival until a dash has struck them. */
function charge(page, goal) {
  return page.waitForFunction((isBall) => {
    const key = (code, isDown) =>
      dispatchEvent(new KeyboardEvent(isDown ? 'keydown' : 'keyup', { code }));
    const ball = tickroom.objects.get('ball');
    const { pos, vel } = (isBall ? ball : tickroom.players.find(({ isMe }) => !isMe)).state;
    const isDone = isBall ? ball.isMine : Math.hypot(vel.x, vel.y) > 6;
    const [x, y] = ['x', 'y'].map((axis) => (isDone ? 0 : pos[axis] - tickroom.me.state.pos[axis]));
    const ways = { KeyD: x, KeyA: -x, KeyS: y, KeyW: -y };
    for (const [code, distance] of Object.entries(ways)) key(code, distance > 0.3);
    key('Space', !isBall && !isDone && Math.hypot(x, y) < 2);
    return isDone;
  }, goal === 'ball');
}

/**
 * Has `host` push the crate and then `go`, and checks that `heir` takes it on. Nobody pushes after
 * that, so all the way that it goes under the new host is its momentum.
 */
async function handOverMidPush(host, heir, go) {
  await heir.evaluate(() => {
    const crate = tickroom.objects.get('crate');
    globalThis.trail = [];
    (function record() {
      trail.push({ seconds: performance.now() / 1000, ...crate.state.pos });
      requestAnimationFrame(record);
    })();
    // Once the old host's last word is in, and before any tick of the new one's.
    tickroom.onHost(() => (globalThis.inherited = crate.stateRaw));
  });
  const { forward } = await keysOf(host);
  await host.keyboard.down(forward);
  await heir.waitForFunction(() => Math.abs(tickroom.objects.get('crate').stateRaw.vel.x) > 2);
  await go();

  await heir.waitForFunction(() => {
    const { owner, state } = tickroom.objects.get('crate');
    return tickroom.isHost && owner.isMe && Math.abs(state.vel.x) < 0.05;
  });
  const { trail, inherited } = await heir.evaluate(() => ({ trail, inherited }));
  const way = forward === 'KeyD' ? 1 : -1;
  assert.ok(inherited.vel.x * way > 1.5, `it was taken on at ${inherited.vel.x} m/s`);
  const coasted = (trail.at(-1).x - inherited.pos.x) * way;
  assert.ok(coasted > 0.4 && coasted < 1.3, `it coasted for ${coasted} m`);
  for (const [index, to] of trail.slice(1).entries()) {
    const from = trail[index];
    const moved = (to.x - from.x) * way;
    // The picture also makes up the time by which it trailed the old host.
    const most = 2 * CRATE_SPEED * (to.seconds - from.seconds) + 0.2;
    assert.ok(moved > -0.02 && moved < most, `it jumped: ${JSON.stringify({ from, to })}`);
  }
}

/** Pushes from where `page` stands until `watcher` sees the crate come back. */
async function pushBack(page, watcher) {
  const { forward } = await keysOf(page);
  await page.keyboard.down(forward);
  const isComing = (way) => tickroom.objects.get('crate').state.vel.x * way > 1;
  await watcher.waitForFunction(isComing, forward === 'KeyD' ? 1 : -1);
  await page.keyboard.up(forward);
}

test('a duel is played to a result, and the winner stays for the next in the queue', async (t) => {
  const [url, browser] = await Promise.all([serveSumo(t), launch(t)]);
  const first = await visit(browser, url);
  await untilShown(first, '#status', 'Number 1 in the queue');
  await first.fill('#guess', 'ZZZZZZ');
  await first.keyboard.press('Enter');
  await untilShown(first, '#problem', 'No lobby has this code');
  const [host, guest] = await hostFirst([first, await visit(browser, url)]);
  const third = await visit(browser, url);
  await untilShown(third, '#status', 'Number 1 in the queue');
  const ring = await roomOf(guest);

  await t.test('the host moves the crate for the other, who pushes it', () =>
    pushBack(guest, host),
  );

  await t.test('the ball passes to whoever kicks it', async () => {
    assert.ok(await host.evaluate(() => tickroom.objects.get('ball').owner.isMe));
    await charge(guest, 'ball');
    await host.waitForFunction(() => {
      const { owner, isMine, state } = tickroom.objects.get('ball');
      return !owner.isMe && !isMine && Math.hypot(state.pos.x, state.pos.y + 2.6) > 1;
    });
  });

  await t.test('a dash shoves the rival', () => charge(guest, 'rival'));

  await t.test('whoever crosses the rope loses their place to the third', async () => {
    await host.keyboard.down((await keysOf(host)).back);
    await Promise.all([untilShown(host, '#banner', 'lose'), untilShown(guest, '#banner', 'win')]);
    await untilShown(host, '#status', 'Number 1 in the queue');
    await hostFirst([guest, third]);
    assert.deepEqual([await roomOf(guest), await roomOf(third)], [ring, ring]);
    assert.equal(await guest.textContent('#streak'), '★ 1 win');
    await third.waitForFunction(() => {
      const atStart = ({ state }) => Math.abs(state?.pos.x) === 2.4 && !state.fallen;
      return tickroom.players.every(atStart) && tickroom.objects.get('crate').state.pos.x === 0;
    });
  });
});

test('the crate goes on when its host leaves in the middle of a push', async (t) => {
  const [url, ...browsers] = await Promise.all([serveSumo(t), launch(t), launch(t)]);
  const phone = await visit(browsers[0], url, PHONE);
  await phone.tap('#friend');
  await untilMatchIs(phone, 'waiting');
  const friend = await visit(browsers[1], url);
  await untilMatchIs(friend, 'searching');
  await friend.fill('#guess', await phone.textContent('#code'));
  await friend.keyboard.press('Enter');
  const [first, second] = await hostFirst([phone, friend]);

  await t.test('a host whose tab is hidden is replaced, and plays on', async () => {
    await handOverMidPush(first, second, () => setHidden(first, true));
    await setHidden(first, false);
    await first.waitForFunction(() => !tickroom.isHost && !tickroom.objects.get('crate').isMine);
  });

  await t.test('a host whose tab is closed is replaced, and forfeits after the hold', async () => {
    await handOverMidPush(second, first, () => second.close());
    await untilShown(first, '#status', 'has lost their connection');
    await pushBack(first, first);
    assert.equal(await first.getAttribute('body', 'data-status'), 'playing');
    await untilShown(first, '#status', 'Your rival has left');
    assert.equal(await first.textContent('#streak'), '★ 1 win');
  });
});
