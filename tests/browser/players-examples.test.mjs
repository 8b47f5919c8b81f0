// Friends, records and lasting progress, as the examples use them.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  enter,
  launch,
  newDevice,
  PHONE,
  untilReloaded,
  untilStatus,
  whereabouts,
} from './support/browser.mjs';
import {
  addAuthenticator,
  atLocalhost,
  KEEPER,
  press,
  sheet,
  untilSent,
  visit,
} from './support/players.mjs';
import { COINS, copyGame, edit, ROOT, startServer } from './support/tickroom.mjs';

async function openFriends(page) {
  await page.getByRole('button', { name: 'Invite' }).click();
  await page.getByRole('button', { name: 'Friends' }).click();
}

async function recordOf(page) {
  await page.getByRole('button', { name: 'Record' }).click();
  await page.locator('#numbers dd').first().waitFor();
  const [names, numbers] = await Promise.all(
    ['dt', 'dd'].map((tag) => page.locator(`#numbers ${tag}`).allTextContents()),
  );
  return Object.fromEntries(names.map((name, index) => [name, Number(numbers[index])]));
}

test('a link makes friends after asking, and an invitation leads to the room', async (t) => {
  const { url } = await startServer(t, 'serve', COINS);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), `${url}?room=attic`);
  await openFriends(ada);
  const link = await sheet(ada).getByLabel('Your friend link').inputValue();
  assert.match(link, /\/coins\/\?friend=\w+$/);
  await press(ada, 'Close');

  const bob = await enter(await newDevice(browser, PHONE), link);
  await sheet(bob)
    .getByText(await ada.textContent('#profile'))
    .waitFor();
  await press(bob, 'Add friend');
  await bob.waitForURL(url);
  assert.notEqual((await whereabouts(bob)).room, 'attic');

  const name = await bob.textContent('#profile');
  await openFriends(ada);
  await sheet(ada).getByText('Playing now').waitFor();
  await press(ada, `Invite: ${name}`);
  await untilReloaded(bob, () => bob.locator('tickroom-invitation').getByText('Join').click());
  assert.equal((await whereabouts(bob)).room, 'attic');

  await press(ada, `Remove: ${name}`);
  await sheet(ada).getByText('No friends yet').waitFor();
});

test('a declined link adds nobody, and invitations are polled only for a listener', async (t) => {
  const { url } = await startServer(t, 'serve', KEEPER);
  const browser = await launch(t);
  const ada = await visit(await newDevice(browser), url);
  const bob = await visit(await newDevice(browser), await ada.evaluate(() => friends.link()));
  const polls = [];
  bob.on('request', (request) => request.url().endsWith('/invites') && polls.push(request));
  const [added] = await Promise.all([
    bob.evaluate(() => friends.acceptLink()),
    press(bob, 'Cancel'),
  ]);
  assert.deepEqual([added, await ada.evaluate(() => friends.list()), polls], [null, [], []]);

  await Promise.all([
    bob.waitForRequest('**/invites'),
    bob.evaluate(() => void (globalThis.stop = friends.onInvite(() => {}))),
  ]);
  await Promise.all([bob.waitForEvent('requestfailed'), bob.evaluate(() => stop())]);
});

test('coins keeps a round, a dash and a choice of colours', async (t) => {
  const game = copyGame(COINS);
  edit(game, 'game.ts', 'seconds: 60, breakSeconds: 8', 'seconds: 3, breakSeconds: 600');
  const { url } = await startServer(t, 'serve', game);
  const page = await enter(await newDevice(await launch(t)), url);
  await page.keyboard.down('KeyD');
  await page.keyboard.press('Space');
  await page.locator('#results').waitFor();
  const { Rounds, Dashes } = await recordOf(page);
  assert.deepEqual([Rounds, Dashes], [1, 1]);

  await Promise.all([
    page.waitForRequest((request) => request.postData()?.includes('dusk')),
    page.getByLabel('Dusk colours').check(),
  ]);
  await untilSent(page);
  await page.reload();
  await page.waitForFunction(() => document.getElementById('dusk').checked);
});

test("horde's slain mobs outlast the room, and add up when a guest signs in", async (t) => {
  const game = copyGame(join(ROOT, 'examples/horde'));
  // No mobs come, and each blast counts as one slain.
  edit(game, 'game.ts', 'waveGrowth: 250', 'waveGrowth: 0');
  edit(
    game,
    'rules.ts',
    'const isRested',
    'if (self.blastReady > 0 && self.seat.kills === 0) { self.seat.kills = 1; self.seat.slain += 1; }\nconst isRested',
  );
  const url = atLocalhost((await startServer(t, 'serve', game)).url);
  const browser = await launch(t);
  const untilSlain = (page, count) =>
    page.waitForFunction(
      (slain) => tickroom.roster.find(({ index }) => index === tickroom.seat).slain === slain,
      count,
    );
  async function slay(room) {
    const page = await enter(await newDevice(browser), `${url}?room=${room}`);
    await page.keyboard.press('Space');
    await untilSlain(page, 1);
    await page.click('#profile');
    return page;
  }

  const laptop = await slay('a');
  const passkeys = await addAuthenticator(laptop);
  await press(laptop, 'Create a passkey');
  await sheet(laptop).getByText('Passkey created').waitFor();
  await laptop.evaluate(() => tickroom.leave());
  const credentials = await passkeys();
  await laptop.close();
  const phone = await slay('b');
  await addAuthenticator(phone, credentials);
  await press(phone, 'Sign in with a passkey');
  await untilSlain(phone, 2);

  await phone.evaluate(() => tickroom.leave());
  await phone.goto(`${url}?room=c`);
  await untilStatus(phone, 'playing');
  const record = await recordOf(phone);
  assert.deepEqual([record['Mobs slain'], record.Blasts], [2, 2]);
});

test('an invitation is not left for the next player on the device', async (t) => {
  const { url } = await startServer(t, 'serve', KEEPER);
  const browser = await launch(t);
  const ada = await visit(await newDevice(browser), url);
  const bob = await visit(await newDevice(browser), await ada.evaluate(() => friends.link()));
  await Promise.all([bob.evaluate(() => friends.acceptLink()), press(bob, 'Add friend')]);
  await bob.evaluate(() => void friends.showInvites());
  await ada.evaluate(async () => friends.invite((await friends.list())[0].id, 'attic'));
  const join = bob.locator('tickroom-invitation').getByText('Join');
  await join.waitFor();
  await bob.evaluate(() => player.delete());
  await join.waitFor({ state: 'detached' });
});
