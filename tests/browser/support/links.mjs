// Exported games on a plain file server, a rendezvous, and a TURN server.

import { execFile } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { DESKTOP, enter, launch, newDevice } from './browser.mjs';
import { BINARY, run, temporaryFolder } from './tickroom.mjs';

/** WebRTC on loopback, with no names to look up by multicast. */
const LOOPBACK = [
  '--allow-loopback-in-peer-connection',
  '--disable-features=WebRtcHideLocalIpsWithMdns',
];
/** As on the poorest of hosts, Wasm is not among them. */
const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};
const SUB_PATH = '/some/where%20else/';

export async function startRendezvous(t, options = [], listen = '127.0.0.1:0') {
  const running = await run(['rendezvous', '--listen', listen, '--allow-origin', '*', ...options]);
  t.after(() => running.stop());
  return { ...running, url: (await running.printed(/(http:\S+)\s/))[1] };
}

export async function exportGame(game, rendezvous, out = temporaryFolder()) {
  const options = rendezvous ? ['--rendezvous', rendezvous] : [];
  const { stdout } = await promisify(execFile)(BINARY, [
    'export',
    game,
    '--out',
    out,
    '--json',
    ...options,
  ]);
  return { ...JSON.parse(stdout), out };
}

/** `asked` has every address that it has been asked for. */
export async function serveFiles(t, folder) {
  const asked = [];
  const server = createServer(async ({ url }, response) => {
    asked.push(url);
    const path = decodeURIComponent(url.split('?')[0].slice(SUB_PATH.length)) || 'index.html';
    const body = url.startsWith(SUB_PATH) && (await readFile(join(folder, path)).catch(() => {}));
    response.writeHead(body ? 200 : 404, {
      'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    });
    response.end(body || '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  t.after(stop);
  return { url: `http://127.0.0.1:${server.address().port}${SUB_PATH}`, asked, stop };
}

/** Returns the options that send a rendezvous's browsers to it. */
export async function startCoturn(t) {
  const probe = createSocket('udp4');
  await once(probe.bind(0, '127.0.0.1'), 'listening');
  const [{ port }, folder] = [probe.address(), temporaryFolder()];
  probe.close();
  await writeFile(join(folder, 'secret'), '\ufeffa shared secret\r\n');
  const settings = `listening-ip=127.0.0.1 relay-ip=127.0.0.1 listening-port=${port} realm=test use-auth-secret
    allow-loopback-peers no-cli no-tls no-dtls no-tcp log-file=stdout pidfile=${folder}/pid db=${folder}/db`;
  const args = settings.split(/\s+/).map((setting) => `--${setting}`);
  const running = await run(['-n', ...args, '--static-auth-secret=a shared secret'], 'turnserver');
  t.after(() => running.stop('SIGKILL'));
  return ['--turn', `turn:127.0.0.1:${port}`, '--turn-secret-file', join(folder, 'secret')];
}

/** An export of `game` that is ready to be opened. `prepare` runs in each page before its scripts. */
export async function publish(t, game, { options, prepare } = {}) {
  const rendezvous = await startRendezvous(t, options);
  const exported = await exportGame(game, rendezvous.url);
  const [site, browser] = [await serveFiles(t, exported.out), await launch(t, LOOPBACK)];
  async function newPlayer(screen = DESKTOP, expected = undefined) {
    const device = await newDevice(browser, screen, expected);
    if (prepare) await device.addInitScript(prepare);
    return device;
  }
  /** Opens the game and then its link, and returns the host's page and the others'. */
  async function gather(count) {
    const pages = [await enter(await newPlayer(), site.url)];
    const link = await pages[0].evaluate(() => tickroom.link.url);
    while (pages.length < count) pages.push(await enter(await newPlayer(), link));
    return pages;
  }
  return { rendezvous, exported, site, newPlayer, gather };
}

export function untilRoute(page, route) {
  return page.waitForFunction((wanted) => tickroom.link.route === wanted, route);
}
