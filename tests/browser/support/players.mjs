// Pages that use the players' API, with passkeys. In a keeper page, its exports are globals.

import { join } from 'node:path';
import { ROOT } from './tickroom.mjs';

export const KEEPER = join(ROOT, 'tests/browser/games/keeper');

/** Passkeys need a host name. */
export function atLocalhost(url) {
  return url.replace('127.0.0.1', 'localhost');
}

export async function visit(device, url) {
  const page = await device.newPage();
  await page.goto(url);
  return page;
}

/** Gives a tab an authenticator that holds `credentials`. Returns a function that reads them all. */
export async function addAuthenticator(page, credentials = []) {
  const session = await page.context().newCDPSession(page);
  await session.send('WebAuthn.enable');
  const { authenticatorId } = await session.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'usb',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  for (const credential of credentials) {
    await session.send('WebAuthn.addCredential', { authenticatorId, credential });
  }
  const read = async () =>
    (await session.send('WebAuthn.getCredentials', { authenticatorId })).credentials;
  read.unplug = () => session.send('WebAuthn.removeVirtualAuthenticator', { authenticatorId });
  return read;
}

export function sheet(page) {
  return page.getByRole('dialog');
}

export function press(page, name) {
  return sheet(page).getByRole('button', { name, exact: true }).click();
}

export async function openProfile(page) {
  await page.evaluate(() => void player.keepProgress());
  await sheet(page).getByLabel('Your name').waitFor();
}

/** Fails the players' API for every tab of a device, while its pages still load. Returns the cure. */
export async function cutApi(device) {
  const api = '**/_tickroom/players/**';
  await device.route(api, (route) => route.abort());
  return () => device.unroute(api);
}

export function valueOf(page, key) {
  return page.evaluate(async (wanted) => (await saves.get(wanted)).value, key);
}

export function whoIs(page) {
  return page.evaluate(() => player.get());
}

/** Waits until the device has nothing left to send. */
export function untilSent(page) {
  return page.waitForFunction(
    () => !Object.keys(localStorage).some((key) => key.includes(':outbox:')),
  );
}
