// What a page downloads of Tickroom's own, as the server sends it.

import { once } from 'node:events';
import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { enter } from '../../tests/browser/support/browser.mjs';

/**
 * Joins the game at `url`, and returns the gzipped bytes of each of our files that it took.
 * A game that fetches `lazyFile` after joining is given the time to.
 */
export async function measureDownload(device, url, lazyFile = undefined) {
  const ours = new URL('_tickroom/', url).href;
  const addresses = new Set();
  const nameOf = (address) => address.replace(ours, '').replace(/\.[\da-f]{16}\./, '.');
  device.on('request', (request) => request.method() === 'GET' && addresses.add(request.url()));
  const lazily = lazyFile && device.waitForEvent('request', (it) => nameOf(it.url()) === lazyFile);
  const [page] = await Promise.all([enter(device, url), lazily]);
  await page.close();

  const files = {};
  for (const address of [...addresses].filter((each) => each.startsWith(ours)).sort()) {
    // `fetch` would unpack the body.
    const request = get(address, { headers: { 'accept-encoding': 'gzip' } });
    const [response] = await once(request, 'response');
    files[nameOf(address)] = (await buffer(response)).length;
  }
  return { files, total: Object.values(files).reduce((sum, bytes) => sum + bytes, 0) };
}
