// The owner's console, used as an owner would. With SHOTS set to a folder, it keeps a picture of each page.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  DESKTOP,
  enter,
  launch,
  newDevice,
  PHONE,
  reasonOf,
  untilStatus,
} from './support/browser.mjs';
import { untilChatHas, writeParty } from './support/party.mjs';
import { edit, lineOf, startServer } from './support/tickroom.mjs';

const TROLL = '<img src=x>';
const WIDE = { viewport: { width: 1280, height: 800 } };

async function signIn(t) {
  const game = writeParty('boards: { best: {} },');
  const [server, browser] = await Promise.all([startServer(t, 'serve', game), launch(t)]);
  const [, link] = await server.printed(/console (http\S+)\s/);
  const owner = await (await newDevice(browser, WIDE)).newPage();
  await owner.goto(link);
  await owner.getByRole('link', { name: 'party' }).waitFor();
  const troll = await enter(
    await newDevice(browser, DESKTOP, /banned/),
    `${server.url}?room=den&as=${TROLL}`,
  );
  return { game, server, browser, link, owner, troll };
}

const go = (page, name) => page.getByRole('link', { name, exact: true }).first().click();

/** Presses a button, fills in its dialog and confirms. */
async function act(page, name, fields = {}, confirm = name) {
  await page.getByRole('button', { name, exact: true }).first().click();
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.getByRole('button', { name: confirm }).click();
}

/** Waits for a text, and checks that nobody's text has become markup and that a phone fits the page. */
async function shows(page, text, name) {
  await page.getByText(text).first().waitFor();
  assert.equal(await page.locator('main img, main i').count(), 0);
  for (const [size, { viewport }] of Object.entries({ phone: PHONE, wide: WIDE })) {
    await page.setViewportSize(viewport);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
    if (process.env.SHOTS)
      await page.screenshot({
        path: join(process.env.SHOTS, `${name}-${size}.png`),
        fullPage: true,
      });
  }
}

test('the owner looks into a room, watches it, announces, mutes, kicks, bans and closes', async (t) => {
  const { game, server, browser, owner, troll } = await signIn(t);
  await enter(await newDevice(browser), `${server.url}?room=den&as=Ada`);
  await troll.evaluate(() => tickroom.chat.send('<i>hi</i>'));
  await troll.evaluate(() => tickroom.command('trip').catch(() => {}));
  await shows(owner, 'No model is set', 'games');
  await go(owner, 'party');
  await shows(owner, 'running', 'rooms');
  await go(owner, 'Errors');
  await shows(owner, `rules.ts:${lineOf(game, 'rules.ts', 'tripped')}:`, 'errors');
  assert.match(await owner.textContent('pre'), /throw new Error\('<i>tripped<\/i>'\)/);
  await go(owner, 'den');
  await owner.getByLabel('Kind').selectOption('guest');
  for (const text of ['<i>hi</i>', 'rules.commands.trip', 'Tick time', 'Bytes a second'])
    await owner.getByText(text).first().waitFor();
  await shows(owner, '"x":100', 'room');

  const [watcher] = await Promise.all([owner.context().waitForEvent('page'), go(owner, 'Watch')]);
  await untilStatus(watcher, 'watching');
  assert.equal(await watcher.evaluate(() => opener), null);
  await act(owner, 'Announce', { Message: '<i>Back at six</i>' });
  for (const page of [troll, watcher]) await untilChatHas(page, '<i>Back at six</i>');

  await owner.getByRole('button', { name: 'Mute' }).first().click();
  await owner.getByRole('button', { name: 'Unmute' }).waitFor();
  await troll.getByLabel('Message').fill('again');
  await troll.keyboard.press('Enter');
  await troll.getByText('muted you').waitFor();
  await act(owner, 'Kick', { Reason: '<i>Rude</i>' });
  await troll.getByText('<i>Rude</i>').waitFor();
  assert.equal(await reasonOf(troll), 'kicked');

  await go(owner, 'Sanctions');
  await shows(owner, '<i>Rude</i>', 'sanctions');
  await act(owner, 'Ban');
  await owner.getByText('For good').waitFor();
  await troll.goto(server.url);
  await troll.waitForFunction(() => globalThis.tickroom?.reason?.code === 'banned');

  await go(owner, 'den');
  await act(owner, 'Close');
  await owner.getByText('The room is closed.').waitFor();
  await watcher.waitForFunction(() => tickroom.status !== 'watching');
  await go(owner, 'Audit log');
  await shows(owner, 'Back at six', 'audit');
  assert.equal(await owner.getByRole('row', { name: /announce|mute|kick|ban|DELETE/ }).count(), 5);
});

test('the owner rolls back, removes an entry, a replay and a player, and issues a pass', async (t) => {
  const { game, server, owner, troll } = await signIn(t);
  await troll.evaluate(() => tickroom.command('finish', { score: 7 }));
  await troll.waitForFunction(() => tickroom.round.number === 2);
  await go(owner, 'party');
  await go(owner, 'Boards');
  await shows(owner, '1 in all', 'boards');
  await act(owner, 'Remove');
  await owner.getByText('No entries.').waitFor();
  await go(owner, 'Replays');
  await shows(owner, 'round 1', 'replays');
  await act(owner, 'Remove');
  await owner.getByText('No replays are kept.').waitFor();

  await go(owner, 'Passes');
  await act(owner, 'Issue a pass', { name: '<i>Hal</i>', Room: 'den' }, 'Issue');
  const copy = (label) => owner.getByLabel(label, { exact: true }).inputValue();
  const [pass, address] = [await copy('Pass'), await copy('WebSocket')];
  await shows(owner, 'Copy the pass now', 'pass');
  await owner.getByRole('button', { name: 'Done' }).click();
  await troll.evaluate(
    ([url, greeting]) => {
      globalThis.agent = new WebSocket(url);
      agent.onopen = () => agent.send(greeting);
    },
    [address, JSON.stringify({ pass })],
  );
  await troll.getByRole('listitem').filter({ hasText: '<i>Hal</i>AI' }).waitFor();
  await shows(owner, 'No end', 'passes');
  await act(owner, 'Revoke');
  await troll.waitForFunction(() => agent.readyState === WebSocket.CLOSED);
  await troll.getByRole('listitem').filter({ hasText: 'Pipbot' }).waitFor();

  edit(game, 'rules.ts', 'tripped', 'fell');
  await server.deploy();
  await go(owner, 'Builds');
  await shows(owner, '1 back', 'builds');
  const former = await owner.getByRole('row', { name: '1 back' }).locator('code').textContent();
  await act(owner, 'Roll back');
  await owner.getByRole('row', { name: `${former} active` }).waitFor();

  await go(owner, 'Players');
  await shows(owner, 'guest', 'players');
  await owner.locator('tbody a').first().click();
  await act(owner, 'Rename', { Name: 'Reformed' });
  await owner.getByRole('heading', { name: 'Reformed' }).waitFor();
  await shows(owner, 'What is stored', 'player');
  await act(owner, 'Delete');
  await owner.getByText('The player is deleted.').waitFor();
});

test("a link works once, and a game's page reaches nothing, even in the owner's browser", async (t) => {
  const { server, browser, link, owner } = await signIn(t);
  const stranger = await (await newDevice(browser)).newPage();
  await stranger.goto(link);
  await shows(stranger, 'This browser is not signed in', 'sign-in');

  const [page, home] = [await enter(owner.context(), server.url), new URL('/', link).href];
  assert.deepEqual(await owner.context().cookies(), []);
  const token = await owner.evaluate(() => Object.values(localStorage)[0]);
  const attempts = await page.evaluate(
    async ([address, stolen]) => {
      const attempt = (path, options) =>
        fetch(address + path, options).then(
          ({ status }) => status,
          () => 'blocked',
        );
      const headers = { authorization: `Bearer ${stolen}` };
      return [
        JSON.stringify(localStorage).includes(stolen),
        await attempt('games', { headers }),
        await attempt('openapi.json'),
        await attempt('sign-out', { method: 'POST', headers }),
        await attempt('sign-out', { method: 'POST', mode: 'no-cors', credentials: 'include' }),
      ];
    },
    [home, token],
  );
  assert.deepEqual(attempts, [false, 'blocked', 'blocked', 'blocked', 'blocked']);
  const [answer] = await Promise.all([
    page.waitForResponse(home),
    page.evaluate((address) => void (location.href = address), home),
  ]);
  assert.equal(answer.status(), 403);

  await owner.reload();
  await owner.getByRole('link', { name: 'party' }).waitFor();
  await act(owner, 'Sign out');
  await owner.getByText('This browser is not signed in').waitFor();
  const after = await fetch(`${home}games`, { headers: { authorization: `Bearer ${token}` } });
  assert.equal(after.status, 401);
});
