// From `room.input` to what is drawn: prediction, effects and hidden tabs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  enter,
  launch,
  newDevice,
  setHidden,
  untilBothSeeBodyAlike,
  untilTicksPass,
} from './support/browser.mjs';
import { startServer, WALKER } from './support/tickroom.mjs';

/** A player and a watcher in one room, after the player's clock has had time to settle. */
async function playerAndWatcher(t, prepare = () => {}) {
  const { url } = await startServer(t, 'serve', WALKER);
  const browser = await launch(t);
  const device = await newDevice(browser);
  await prepare(device);
  const player = await enter(device, `${url}?room=yard`);
  const watcher = await enter(await newDevice(browser), `${url}?room=yard&watch`, 'watching');
  await untilTicksPass(player, 20);
  return { player, watcher };
}

test('the body moves on the very next frame, wherever in a tick the input falls', async (t) => {
  const { player, watcher } = await playerAndWatcher(t);
  for (let attempt = 0; attempt < 8; attempt++) {
    const moved = await player.evaluate(async (framesToSkip) => {
      const frame = () => new Promise(requestAnimationFrame);
      for (let skipped = 0; skipped <= framesToSkip; skipped++) await frame();
      const from = tickroom.me.pos.x;
      tickroom.input({ x: 1 });
      await frame();
      const to = tickroom.me.pos.x;
      tickroom.input({ x: 0 });
      return to - from;
    }, attempt);
    assert.ok(moved > 0.001, `attempt ${attempt} moved ${moved} m`);
    await untilTicksPass(player, 10);
    await untilBothSeeBodyAlike(player, watcher);
  }
});

test('each effect plays once, with its payload, for the player and for others', async (t) => {
  const { player, watcher } = await playerAndWatcher(t);
  for (const page of [player, watcher]) {
    await page.evaluate(() => {
      globalThis.heard = { hop: [], cheer: [], dropped: [] };
      tickroom.on('hop', ({ count, at, confirms }) => {
        if (!confirms) heard.hop.push({ count, at });
      });
      tickroom.on('cheer', (effect) => heard.cheer.push({ ...effect, drawn: tickroom.tick }));
      const off = tickroom.on('hop', (effect) => heard.dropped.push(effect));
      off();
    });
  }

  for (const count of [1, 2]) {
    await player.evaluate(() => {
      tickroom.input({ hop: true });
      tickroom.input({ hop: false });
    });
    await watcher.waitForFunction((cheers) => heard.cheer.length >= cheers, count);
  }

  const body = await player.evaluate(() => tickroom.me.id);
  for (const page of [player, watcher]) {
    await untilTicksPass(page, 10);
    const { hop, cheer, dropped } = await page.evaluate(() => heard);
    const at = { x: 3, y: -2 };
    assert.deepEqual(hop, [
      { count: 1, at },
      { count: 2, at },
    ]);
    assert.deepEqual(dropped, []);
    assert.equal(cheer.length, 2);
    for (const { tick, drawn, ...payload } of cheer) {
      assert.deepEqual(payload, {
        effect: 'cheer',
        predicted: false,
        confirms: false,
        who: body,
        words: 'Olé 🎉',
        at: null,
      });
      assert.ok(drawn >= tick - 1, `the effect of tick ${tick} played at ${drawn}`);
    }
  }
});

test('a hidden tab goes neutral and then silent, and plays on when shown', async (t) => {
  let framesSent = 0;
  const { player, watcher } = await playerAndWatcher(t, (device) => {
    device.on('page', (page) => {
      page.on('websocket', (socket) => socket.on('framesent', () => framesSent++));
    });
  });

  await player.evaluate(() => tickroom.input({ x: 1 }));
  await watcher.waitForFunction(() => tickroom.all('walker')[0].vel.x > 0);
  const hiddenAt = await setHidden(player, true);
  await watcher.waitForFunction(() => tickroom.all('walker')[0].vel.x === 0);
  // Mere silence would also stop the body, but only after 20 ticks.
  const { lastMoved } = await watcher.evaluate(() => tickroom.all('walker')[0]);
  assert.ok(lastMoved - hiddenAt < 15, `it ran on for ${lastMoved - hiddenAt} ticks`);

  const sentBefore = framesSent;
  await untilTicksPass(watcher, 30);
  assert.ok(sentBefore > 0);
  assert.equal(framesSent, sentBefore);

  await setHidden(player, false);
  await player.evaluate(() => tickroom.input({ x: -1 }));
  await watcher.waitForFunction(() => tickroom.all('walker')[0].vel.x < 0);
});
