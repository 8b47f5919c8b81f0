// Guests, passkeys and the "Keep my progress" sheet.

import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import {
  countTraffic,
  enter,
  launch,
  newDevice,
  overlay,
  PHONE,
  untilReloaded,
  untilStatus,
  whereabouts,
} from './support/browser.mjs';
import {
  addAuthenticator,
  atLocalhost,
  KEEPER,
  openProfile,
  press,
  sheet,
  valueOf,
  visit,
  whoIs,
} from './support/players.mjs';
import { copyGame, edit, startServer } from './support/tickroom.mjs';

async function start(t, game = KEEPER) {
  const server = await startServer(t, 'serve', game);
  return { browser: await launch(t), url: atLocalhost(server.url) };
}

/** Makes an account of the page's guest, and returns its passkeys. */
async function signUp(page) {
  const read = await addAuthenticator(page);
  await page.evaluate(() => player.addPasskey('Laptop'));
  return read();
}

test('a guest is told why a name is refused, and the room sees the one that is not', async (t) => {
  const { browser, url } = await start(t);
  const page = await enter(await newDevice(browser), `${url}?room=a`);
  await page.evaluate(() => addEventListener('keydown', () => (globalThis.heardKey = true)));
  await openProfile(page);
  const name = sheet(page).getByLabel('Your name');
  assert.match(await name.inputValue(), /^\w+ \w+$/);

  await name.fill('Referee');
  await name.press('Enter');
  await sheet(page).getByRole('alert').getByText('That name is reserved').waitFor();
  await name.fill('<b>愛</b>');
  await name.press('Enter');
  await page.waitForFunction(() => tickroom.roster[0].name === '<b>愛</b>');
  await page.keyboard.press('Escape');
  await sheet(page).waitFor({ state: 'detached' });
  assert.equal(await page.evaluate(() => globalThis.heardKey), undefined);
});

test('signing in on a second device merges, keeps the seat, and loses neither side of a conflict', async (t) => {
  const { browser, url } = await start(t);
  const laptop = await visit(await newDevice(browser), url);
  await laptop.evaluate(() =>
    Promise.all([
      player.rename('Ada'),
      saves.set('gold', 5),
      saves.set('hat', 'red'),
      saves.add('jumps', 2),
    ]),
  );
  const guest = await whoIs(laptop);
  const passkeys = await addAuthenticator(laptop);
  await openProfile(laptop);
  await press(laptop, 'Create a passkey');
  await sheet(laptop).getByText('Passkey created').waitFor();
  assert.deepEqual(await whoIs(laptop), { ...guest, account: 'passkey' });

  const phone = await enter(await newDevice(browser, PHONE), `${url}?room=a`);
  await phone.evaluate(() =>
    Promise.all([
      saves.set('gold', 7),
      saves.set('hat', 'blue'),
      saves.set('pet', 'owl'),
      saves.add('jumps', 3),
    ]),
  );
  await addAuthenticator(phone, await passkeys());
  const [seat, traffic] = [await whereabouts(phone), countTraffic(phone)];
  await openProfile(phone);
  await press(phone, 'Sign in with a passkey');
  await sheet(phone).getByText('Signed in as').waitFor();
  assert.deepEqual(await sheet(phone).locator('dd').allTextContents(), ['pet', 'gold', 'jumps']);
  await phone.waitForFunction(() => tickroom.roster[0].name === 'Ada');
  assert.deepEqual([await whereabouts(phone), traffic], [seat, { loads: 0, sockets: 0 }]);
  assert.equal(await valueOf(laptop, 'gold'), 12);
  assert.deepEqual(await laptop.evaluate(() => saves.stats()), { jumps: 5 });

  await phone.reload();
  assert.equal(await valueOf(phone, 'hat'), 'red');
  await openProfile(phone);
  const hat = sheet(phone).getByRole('group', { name: 'hat' });
  await hat.getByRole('button', { name: 'blue' }).click();
  await hat.waitFor({ state: 'detached' });
  assert.equal(await valueOf(laptop, 'hat'), 'blue');
});

test("onConflict is given the guest's value after a sign-in", async (t) => {
  const { browser, url } = await start(t);
  const laptop = await visit(await newDevice(browser), url);
  await laptop.evaluate(() => saves.set('hat', 'red'));
  const phone = await visit(await newDevice(browser), url);
  await addAuthenticator(phone, await signUp(laptop));
  await phone.evaluate(async () => {
    await saves.set('hat', 'blue');
    saves.onConflict(({ kind, mine, theirs }) => ({ value: [kind, mine, theirs] }));
    player.subscribe((me) => (globalThis.me = me));
    await player.signIn();
  });
  await phone.waitForFunction(() => globalThis.me?.account && me.conflicts === 0);
  assert.deepEqual(await valueOf(laptop, 'hat'), ['merge', 'blue', 'red']);
  assert.equal(await phone.evaluate(() => saves.set('hat', 'green')), 'saved');
});

test('a revoked device is told so, and plays on as a new guest', async (t) => {
  const { browser, url } = await start(t);
  const laptop = await visit(await newDevice(browser), url);
  await laptop.evaluate(() => saves.set('hat', 'red'));
  const phone = await enter(await newDevice(browser), `${url}?room=a`);
  await addAuthenticator(phone, await signUp(laptop));
  const account = await phone.evaluate(() => player.signIn('Phone'));
  assert.equal(await valueOf(phone, 'hat'), 'red');

  await openProfile(laptop);
  await press(laptop, 'Sign out: Phone');
  await untilReloaded(phone, () => overlay(phone).getByText('Play as a guest').click());
  assert.notEqual((await whoIs(phone)).id, account.id);
  assert.equal(await valueOf(phone, 'hat'), null);
  assert.doesNotMatch(await phone.evaluate(() => JSON.stringify(localStorage)), /"red/);
});

test('a device that was revoked while away joins as a new guest, unasked', async (t) => {
  const { browser, url } = await start(t);
  const laptop = await visit(await newDevice(browser), url);
  const phone = await visit(await newDevice(browser), url);
  await addAuthenticator(phone, await signUp(laptop));
  await phone.evaluate(() => player.signIn());
  await laptop.evaluate(() => player.revoke('others'));

  await phone.goto(`${url}?room=a`);
  await untilStatus(phone, 'playing');
  assert.equal((await whoIs(phone)).account, null);
});

test('an account adds and removes a passkey, signs out of every tab, and signs in again', async (t) => {
  const { browser, url } = await start(t);
  const device = await newDevice(browser);
  const page = await enter(device, `${url}?room=a`);
  const first = await addAuthenticator(page);
  const account = await page.evaluate(() => player.addPasskey('Old key'));
  const otherTab = await visit(device, url);
  await otherTab.evaluate(() => void player.subscribe((me) => (globalThis.me = me)));
  await otherTab.waitForFunction(() => globalThis.me?.account);

  await page.bringToFront();
  await openProfile(page);
  await press(page, 'Add a passkey');
  await sheet(page).getByRole('alert').getByText('already has a passkey').waitFor();
  await first.unplug();
  await addAuthenticator(page);
  await press(page, 'Add a passkey');
  await press(page, 'Remove: Old key');
  await sheet(page).getByText('Old key').waitFor({ state: 'detached' });

  await press(page, 'Sign out: This device');
  await untilStatus(page, 'closed');
  await otherTab.waitForFunction(() => me.account === null);
  await untilReloaded(page, () => press(page, 'Back to the game'));
  assert.equal(await page.evaluate(() => tickroom.roster.length), 1);
  assert.equal((await whoIs(page)).id, (await whoIs(otherTab)).id);
  assert.equal((await page.evaluate(() => player.signIn())).id, account.id);
});

test('a player downloads their data, and deletes it only after confirming', async (t) => {
  const { browser, url } = await start(t);
  const page = await enter(await newDevice(browser), `${url}?room=a`);
  await page.evaluate(() => saves.set('diary', 'a secret'));
  await signUp(page);
  await openProfile(page);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    press(page, 'Download my data'),
  ]);
  assert.deepEqual((await json(await download.createReadStream())).saves, { diary: 'a secret' });

  await press(page, 'Delete my data');
  await press(page, 'Cancel');
  assert.equal(await valueOf(page, 'diary'), 'a secret');
  await press(page, 'Delete my data');
  await press(page, 'Delete for good');
  await sheet(page).getByText('Your data has been deleted').waitFor();
  await untilReloaded(page, () => press(page, 'Back to the game'));
  assert.equal(await valueOf(page, 'diary'), null);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /a secret/);
  assert.equal(await page.evaluate(() => player.signIn().catch(({ code }) => code)), 'bad-passkey');
});

for (const [guests, message] of [
  [0, 'needs an account'],
  [1, 'all the guests'],
]) {
  test(`with guests: ${guests}, the refusal leads to the sheet and then into the room`, async (t) => {
    const game = copyGame(KEEPER);
    edit(game, 'game.ts', 'seats: 4,', `seats: 4, guests: ${guests},`);
    const { browser, url } = await start(t, game);
    if (guests > 0) await enter(await newDevice(browser), `${url}?room=a`);
    const page = await enter(await newDevice(browser), `${url}?room=a`, 'closed');
    await addAuthenticator(page);
    await overlay(page).getByText(message).waitFor();
    await overlay(page).getByRole('button', { name: 'Sign in' }).click();
    await press(page, 'Create a passkey');
    await untilReloaded(page, () => press(page, 'Join the game'));
  });
}

test("the sheet says where passkeys cannot work, in the game's own words", async (t) => {
  const server = await startServer(t, 'serve', KEEPER);
  const page = await visit(await newDevice(await launch(t)), server.url);
  await page.evaluate(() => configure({ texts: { keepProgress: 'Garder ma partie' } }));
  await openProfile(page);
  await page
    .getByRole('dialog', { name: 'Garder ma partie' })
    .getByText('at an IP address')
    .waitFor();
  assert.equal(await sheet(page).getByRole('button', { name: 'passkey' }).count(), 0);

  await page.setContent(
    `<iframe width="600" height="500" src="${atLocalhost(server.url)}"></iframe>`,
  );
  const [, frame] = page.frames();
  await frame.waitForFunction(() => globalThis.player);
  await openProfile(frame);
  await sheet(frame).getByText('inside another site').waitFor();
});

test('a sign-out frees the seat even if it overtakes the leave on the socket', async (t) => {
  const { browser, url } = await start(t);
  const page = await enter(await newDevice(browser), `${url}?room=a`);
  await signUp(page);
  await page.evaluate(() => {
    Object.assign(WebSocket.prototype, { send() {}, close() {} });
    return player.signOut();
  });
  await untilReloaded(page, () => page.reload());
  assert.equal(await page.evaluate(() => tickroom.roster.length), 1);
});
