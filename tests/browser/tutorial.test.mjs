// The tutorial, from an empty folder to a deployed game, with the code and commands of its Markdown.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { enter, launch, newDevice, untilReloaded, whereabouts } from './support/browser.mjs';
import { TSC } from './support/install.mjs';
import { Reader, readSections } from './support/tutorial.mjs';

/** Holds the pointer down over the middle of the field, until the player's runner is there. */
async function runToMiddle(page) {
  await page.locator('canvas').hover();
  await page.mouse.down();
  await page.waitForFunction(() => Math.hypot(tickroom.me.pos.x, tickroom.me.pos.y) < 0.3);
  await page.mouse.up();
}

test('each section of the tutorial does what it says', async (t) => {
  const [running, crown, bots, checking, serving, deploying, ...unread] = readSections();
  assert.deepEqual(unread, []);
  const [reader, device] = [
    new Reader(t),
    await newDevice(await launch(t), { viewport: { width: 560, height: 600 } }),
  ];
  async function follow(section) {
    await reader.follow(section);
    await reader.type(TSC);
  }

  await follow(running);
  const first = await enter(device, reader.url);
  await runToMiddle(first);

  await follow(crown);
  await first.waitForFunction(() => globalThis.tickroom?.roster[0]?.score > 0);
  await follow(bots);
  await first.waitForFunction(() => globalThis.tickroom?.all('runner').length === 4);
  await first.close();

  assert.match(await reader.follow(checking), /\bpass 1\b/);

  await follow(serving);
  const page = await enter(device, reader.url);
  const seated = await whereabouts(page);
  await untilReloaded(page, () => follow(deploying));
  assert.deepEqual(await whereabouts(page), seated);

  await runToMiddle(page);
  await page.waitForFunction(() => tickroom.roster.filter(({ score }) => score > 0).length > 1);
  await page.getByRole('heading', { name: /\w wins$/ }).waitFor();
});
