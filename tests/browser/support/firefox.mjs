// A stock Firefox. Puppeteer drives it, since Playwright needs more of WebDriver BiDi than an ESR has.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { launch } from 'puppeteer-core';
import { DESKTOP } from './browser.mjs';
import { PATIENCE_MS } from './tickroom.mjs';

/** Keeps the browser from calling anything but the test's own server, which needs no name. */
const QUIET = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
};

function findFirefox() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    ['firefox-esr', 'firefox'].map((name) => join(folder, name)),
  );
  const path = process.env.FIREFOX ?? onPath.find((candidate) => existsSync(candidate));
  assert.ok(
    path,
    'There is no Firefox on PATH. Install `firefox-esr`, or set FIREFOX to its path.',
  );
  return path;
}

/** Gives a tab that is playing, in a browser that ends with the test. An uncaught error fails that. */
export async function enterInFirefox(t, url) {
  const browser = await launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    extraPrefsFirefox: QUIET,
    defaultViewport: DESKTOP.viewport,
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => process.nextTick(assert.ifError, error));
  await page.goto(url);
  await page.waitForFunction(() => globalThis.tickroom?.status === 'playing');
  return page;
}
