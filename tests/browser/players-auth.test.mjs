// A site's own sign-in, with tokens that rotate.

import assert from 'node:assert/strict';
import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  countTraffic,
  launch,
  newDevice,
  overlay,
  reasonOf,
  untilStatus,
  whereabouts,
} from './support/browser.mjs';
import {
  addAuthenticator,
  atLocalhost,
  cutApi,
  KEEPER,
  openProfile,
  press,
  sheet,
  untilSent,
  valueOf,
  visit,
  whoIs,
} from './support/players.mjs';
import { startProxy } from './support/proxy.mjs';
import { startServer, temporaryFolder } from './support/tickroom.mjs';

const SECRET = randomBytes(32).toString('hex');

function sign(claims) {
  const exp = Math.floor(Date.now() / 1000) + 600;
  const parts = [
    { alg: 'HS256', typ: 'JWT' },
    { iss: 'site', aud: 'tickroom', game: 'keeper', exp, jti: randomUUID(), ...claims },
  ];
  const text = parts
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${text}.${createHmac('sha256', SECRET).update(text).digest('base64url')}`;
}

/** The page's `auth` signs `site.claims` anew each time, and throws while `site.isDown`. */
async function start(t, claims, ...more) {
  const file = join(temporaryFolder(), 'secret');
  writeFileSync(file, SECRET);
  const flags = ['--jwt-issuer', 'site', '--jwt-audience', 'tickroom', '--jwt-secret-file', file];
  const proxy = await startProxy(
    t,
    (await startServer(t, 'serve', KEEPER, [...flags, ...more])).url,
  );
  const device = await newDevice(await launch(t));
  const site = { claims, isDown: false };
  await device.exposeFunction('auth', () => {
    if (site.isDown) throw new Error('The site is down.');
    return site.claims && sign(site.claims);
  });
  const page = await visit(device, atLocalhost(proxy.url));
  await page.evaluate(() => configure({ auth: () => auth() }));
  return { proxy, device, site, page };
}

test('every call, join and rejoin has a fresh JWT, and none is in an address', async (t) => {
  const { proxy, site, page } = await start(t, { sub: 'ada' });
  const [jwts, addresses] = [[], []];
  page.on('request', (request) => {
    addresses.push(request.url());
    if (request.method() === 'POST') jwts.push(request.headers()['tickroom-auth']);
  });
  let joins = 0;
  page.on('websocket', (socket) => {
    addresses.push(socket.url());
    socket.once('framesent', ({ payload }) => {
      joins += Number(payload[0] === 14);
      jwts.push(payload.subarray(1).toString());
    });
  });
  await page.evaluate(() => player.rename('Ada').then(() => void openRoom()));
  await untilStatus(page, 'playing');
  const seat = await whereabouts(page);
  await page.evaluate(() => saves.set('hat', 'red').then(() => saves.get('hat')));

  // While `auth` fails the page waits, and does not come back as a guest.
  site.isDown = true;
  const traffic = countTraffic(page);
  proxy.cut();
  proxy.mend();
  await overlay(page).getByText('Reconnecting…').waitFor();
  assert.equal(traffic.sockets, 0);
  site.isDown = false;
  await untilStatus(page, 'playing');

  assert.deepEqual(await whereabouts(page), seat);
  assert.equal(await page.evaluate(() => tickroom.roster[0].name), 'Ada');
  assert.equal(joins, 2);
  assert.ok(jwts.every((jwt) => jwt?.startsWith('eyJ')));
  assert.equal(new Set(jwts).size, jwts.length);
  assert.ok(!addresses.some((address) => address.includes('eyJ')));
});

test('a first join fails, and says why, if auth throws, gives nothing or is for another game', async (t) => {
  const { site, page } = await start(t, { sub: 'ada', game: 'chess' });
  const open = () => page.evaluate(() => openRoom().catch(({ code }) => code));
  assert.equal(await open(), 'bad-auth');
  assert.equal(await page.evaluate(() => saves.get('hat').catch(({ code }) => code)), 'bad-auth');
  site.claims = undefined;
  assert.equal(await open(), 'auth-failed');
  site.isDown = true;
  assert.equal(await open(), 'auth-failed');
  await overlay(page).getByText('The site is down.').waitFor();
  assert.equal(await reasonOf(page), 'auth-failed');
});

test("a guest's outbox follows them into an account, and one user's is never sent as another's", async (t) => {
  const { device, site, page } = await start(t, null);
  await page.evaluate(() => saves.set('gold', 1));
  let mend = await cutApi(device);
  await page.evaluate(() => saves.set('gold', 2));
  site.claims = { sub: 'ada' };
  await page.evaluate(() => saves.set('hat', 'red'));
  await mend();
  await untilSent(page);
  const ada = await page.evaluate(() => player.export());
  assert.deepEqual([ada.player.account, ada.saves], ['site', { gold: 2, hat: 'red' }]);

  mend = await cutApi(device);
  await page.evaluate(() => saves.set('hat', 'blue'));
  site.claims = { sub: 'bob' };
  assert.equal(
    await page.evaluate(() => saves.get('hat').catch(({ code }) => code)),
    'unreachable',
  );
  await mend();
  assert.deepEqual((await page.evaluate(() => player.export())).saves, {});
  site.claims = null;
  assert.equal((await whoIs(page)).account, null);
  assert.equal(await valueOf(page, 'hat'), null);

  site.claims = { sub: 'ada' };
  assert.deepEqual((await page.evaluate(() => player.export())).saves, { gold: 2, hat: 'blue' });
});

test('each user of one device gets the name that the site gives', async (t) => {
  const { site, page } = await start(t, { sub: 'ada', player_name: 'Ada' });
  assert.equal((await whoIs(page)).name, 'Ada');
  site.claims = { sub: 'bob', player_name: 'Bob' };
  assert.equal((await whoIs(page)).name, 'Bob');
  site.claims = { sub: 'eve', player_name: 'Admin' };
  assert.match((await whoIs(page)).name, /^\w+ \w+$/);
});

test("beside a site's sign-in a passkey makes no account, and the sheet leads to the site", async (t) => {
  const { site, page } = await start(t, null);
  await addAuthenticator(page);
  assert.equal(
    await page.evaluate(() => player.addPasskey().catch(({ code }) => code)),
    'site-only',
  );
  await page.exposeFunction('logIn', () => void (site.claims = { sub: 'ada' }));
  await page.evaluate(() => {
    configure({ signIn: () => logIn() });
    void player.keepProgress().then((me) => (globalThis.account = me.account));
  });
  await sheet(page).getByText('Sign in on this site').waitFor();
  assert.equal(await sheet(page).getByText('passkey').count(), 0);
  await press(page, 'Sign in');
  await page.waitForFunction(() => globalThis.account === 'site');
  await openProfile(page);
  await sheet(page).getByText('signed in through this site').waitFor();
});

test('an owner can allow passkeys as well', async (t) => {
  const { page } = await start(t, null, '--allow-passkeys');
  await addAuthenticator(page);
  assert.equal((await page.evaluate(() => player.addPasskey())).account, 'passkey');
});
