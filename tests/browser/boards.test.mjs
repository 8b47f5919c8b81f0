// The ready elements: signing a run, and a board whose rows play their replays.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { enter, newDevice, untilStatus } from './support/browser.mjs';
import { entriesOf, play, score, startTaps, untilEnd } from './support/solo.mjs';

const nameField = (page) => page.getByLabel('Sign your run');
const untilSaved = (page) => page.waitForFunction(() => tickroom.run.submission === 'accepted');
const rowsOf = (page) => page.locator('tickroom-board a');

function selectionOf(page) {
  return nameField(page).evaluate((input) => ({
    selected: input.value.slice(input.selectionStart, input.selectionEnd),
    hasFocus: input.matches(':focus'),
  }));
}

test('the offered name is selected, and is saved on Enter, on a new run, or with a closing tab', async (t) => {
  const { page, device, server } = await startTaps(t);
  await play(page, 1);
  const own = await page.evaluate(() => tickroom.run.name);
  assert.deepEqual(await selectionOf(page), { selected: own, hasFocus: true });
  // The game's own N would start a new run.
  await page.keyboard.type('Admin');
  await page.keyboard.press('Enter');
  await page.getByText('That name is reserved').waitFor();
  await page.keyboard.type('<b>Nan</b>');
  await page.keyboard.press('Enter');
  await page.getByText(/Saved\. Rank .1/).waitFor();
  await rowsOf(page).getByText('<b>Nan</b>').waitFor();

  await page.reload();
  await untilStatus(page, 'playing');
  await play(page, 2);
  assert.deepEqual(await selectionOf(page), { selected: '<b>Nan</b>', hasFocus: true });
  await page.keyboard.type('Owner');
  await page.evaluate(() => tickroom.restart());
  await rowsOf(page).getByText(own).waitFor();

  await play(page, 3);
  await nameField(page).fill('Gone');
  await page.goto('about:blank');
  await rowsOf(await enter(device, server.url))
    .getByText('Gone')
    .waitFor();
  assert.deepEqual(await entriesOf(server.url), ['Gone 6', `${own} 4`, '<b>Nan</b> 2']);
});

test('keys that were meant for the game do not type over the name', async (t) => {
  const { page } = await startTaps(t);
  await page.evaluate(() => {
    const hit = () => dispatchEvent(new KeyboardEvent('keydown', { key: 'q' }));
    globalThis.hitting = setInterval(hit, 20);
  });
  await play(page, 1);
  await nameField(page).waitFor();
  assert.equal((await selectionOf(page)).hasFocus, false);
  await page.evaluate(() => clearInterval(hitting));
  await page.locator('tickroom-sign input:focus').waitFor();
});

test('a name is saved after 10 s untouched, and never while it is being typed', async (t) => {
  const { device, server } = await startTaps(t);
  const page = await device.newPage();
  await page.clock.install();
  await page.goto(server.url);
  await untilStatus(page, 'playing');
  await play(page, 1);
  const submission = () => page.evaluate(() => tickroom.run.submission);
  for (const letter of 'Slo') {
    await page.keyboard.type(letter);
    await page.clock.fastForward(7000);
    assert.equal(await submission(), 'none');
  }
  await nameField(page).dispatchEvent('compositionstart');
  await page.clock.fastForward(30_000);
  assert.equal(await submission(), 'none');
  await nameField(page).dispatchEvent('compositionend');
  await page.keyboard.type('w');
  await page.clock.fastForward(10_000);
  await untilSaved(page);
  assert.deepEqual(await entriesOf(server.url), ['Slow 2']);
});

test("a board marks the player's own row, and a click plays that replay and comes back", async (t) => {
  const { page, browser, server } = await startTaps(t);
  for (const [taps, name] of [
    [6, 'A'],
    [5, 'B'],
    [4, 'C'],
    [3, 'D'],
    [2, 'E'],
  ])
    await score(page, taps, { name });
  const last = await enter(await newDevice(browser), server.url);
  const { name } = await score(last, 1);
  await last.locator('tickroom-board [aria-current]').waitFor();
  assert.deepEqual(await rowsOf(last).allTextContents(), [
    '1A12',
    '2B10',
    '3C8',
    '5E4',
    `6${name}you2`,
  ]);

  const opened = last.waitForEvent('frameattached');
  await rowsOf(last).nth(1).click();
  const [frame, tick] = [await opened, await last.evaluate(() => tickroom.tick)];
  await untilEnd(frame);
  assert.deepEqual(
    [await frame.evaluate(() => tickroom.me.score), await last.evaluate(() => tickroom.tick)],
    [10, tick],
  );
  await last.getByRole('dialog').waitFor({ state: 'detached' });
  await last.waitForFunction((then) => tickroom.tick > then, tick);
  assert.ok(
    await rowsOf(last)
      .nth(1)
      .evaluate((row) => row.matches(':focus')),
  );

  await last.keyboard.press('Enter');
  await last.getByRole('dialog').getByRole('button', { name: 'Back' }).click();
  await last.getByRole('dialog').waitFor({ state: 'detached' });
});

test("a game in another site's frame takes none of that page's keys, even as a run ends", async (t) => {
  const { device, server } = await startTaps(t);
  const html = `<!doctype html><input autofocus><iframe src="${server.url}" width="500" height="500"></iframe>`;
  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(html),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  t.after(() => site.close().closeAllConnections());
  const page = await device.newPage();
  await page.goto(`http://localhost:${site.address().port}/`);
  const frame = page.frames()[1];
  await untilStatus(frame, 'playing');

  await page.keyboard.type('a n');
  await play(frame, 1);
  await nameField(frame).waitFor();
  await page.keyboard.type(' b');
  assert.equal(await page.locator('input').inputValue(), 'a n b');
  await frame.getByRole('button', { name: 'Save' }).click();
  await untilSaved(frame);
  assert.equal(await frame.evaluate(() => tickroom.run.verdict.score), 2);

  await rowsOf(frame).first().click();
  await frame.getByRole('dialog').waitFor();
  await page.locator('input').click();
  await frame.getByRole('dialog').waitFor({ state: 'detached' });
  await page.keyboard.type(' c');
  assert.equal(await page.locator('input').inputValue(), 'a n b c');
});
