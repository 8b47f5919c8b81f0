// A link between a browser and a server, which a test can cut or silence.

import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * Returns the link's controls, and the game's `url` by way of it. With `cacheScripts` it marks
 * every file as good for an hour, as a careless CDN does.
 */
export async function startProxy(t, gameUrl, { cacheScripts = false } = {}) {
  const url = new URL(gameUrl);
  const port = Number(url.port);
  const links = new Set();
  const requests = [];
  let isDown = false;

  const listener = createServer({ noDelay: true }, (browser) => {
    if (isDown) return browser.destroy();
    const server = connect({ port, host: '127.0.0.1', noDelay: true });
    const link = { browser, server, silenced: new Set() };
    links.add(link);
    forward(link, 'up', browser, server, (bytes) => {
      requests.push(...(bytes.toString('latin1').match(/^[A-Z]+ \S+(?= HTTP)/) ?? []));
      return bytes;
    });
    forward(link, 'down', server, browser, cacheScripts ? markCacheable : (bytes) => bytes);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  url.port = listener.address().port;

  function cut() {
    isDown = true;
    for (const { browser, server } of links) {
      browser.destroy();
      server.destroy();
    }
    links.clear();
  }

  t.after(() => {
    cut();
    listener.close();
  });
  return {
    url: url.href,
    /** The method and the path of each request that has passed. */
    requests,
    /** Closes every connection, and accepts none until `mend`. */
    cut,
    mend: () => (isDown = false),
    /** The connections that are open lose all that they carry, and stay open. New ones work. */
    silence(...directions) {
      for (const link of links) link.silenced = new Set(directions);
    },
  };
}

function forward(link, direction, from, to, change) {
  from.on('data', (bytes) => link.silenced.has(direction) || to.write(change(bytes)));
  from.on('close', () => link.silenced.has(direction) || to.end());
  // A reset is one more way to close.
  from.on('error', () => {});
}

function markCacheable(bytes) {
  const text = bytes.toString('latin1');
  return Buffer.from(text.replace('control: no-cache', 'control: max-age=3600'), 'latin1');
}
