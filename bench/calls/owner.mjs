// The owner's HTTP calls. /openapi.json lists them.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { request, tickroom } from '../support/server.mjs';
import { writeWorld } from './games.mjs';
import { Caller, unique } from './site.mjs';

export async function listOwnerCalls({ server }) {
  const { paths } = await server.owner('GET /openapi.json');
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `owner ${method.toUpperCase()} ${path}`),
  );
}

/** `call` is as the API describes it. `prepare` may give its `query`, `body` and parts of its path. */
function timerOf({ server, hero }, watch) {
  const send = (call, { query = '', body, ...parts } = {}) => {
    const values = { game: 'world', board: 'logs', player: hero.caller.id, ...parts };
    const filled = call.split(',')[0].replace(/{(\w+)}/g, (_, name) => values[name]);
    return server.owner(filled + query, body);
  };
  const time = (call, prepare, finish) =>
    watch.time(`owner ${call}`, (given) => send(call, given), { prepare, finish });
  return { send, time };
}

export async function timeOwner(site, watch) {
  const { send, time } = timerOf(site, watch);
  const ofServer = ['/openapi.json', '/games', '/metrics', '/model', '/nodes', '/audit'];
  const ofGame = [
    'builds',
    'errors',
    'rooms',
    'players',
    'players/{player}',
    'sanctions',
    'muted',
    'passes',
    'scores/{board}',
    'replays',
  ];
  for (const path of ofServer) await time(`GET ${path}`);
  for (const path of ofGame) await time(`GET /games/{game}/${path}`);
  await time('GET /games/{game}/players, by name', () => ({ query: '?search=Player%201' }));
  await time('GET /games/{game}/room', () => ({ query: '?name=big' }));
  await time('GET /games/{game}/room/state', () => ({ query: '?name=big&kind=thing0' }));
  await time('POST /games/{game}/announce', () => ({ body: { text: 'Hello' } }));
  await time('DELETE /games/{game}/room', async () => {
    const [page, room] = [await site.page(), unique()];
    await page.evaluate(async (room) => (await openRoom({ room })).command('fill'), room);
    await page.context().close();
    return { query: `?name=${room}` };
  });

  const player = '/games/{game}/players/{player}';
  await time(`POST ${player}/name`, () => ({ body: unique() }));
  await time(`DELETE ${player}`, async () => ({ player: (await site.richCaller()).id }));
  for (const [sanction, body] of Object.entries({ kick: { room: 'big' }, ban: {}, mute: {} })) {
    const given = { player: site.players[0].id, body };
    const impose = () => send(`POST ${player}/${sanction}`, given).then(() => given);
    const lift = () => send(`DELETE ${player}/${sanction}`, given);
    await time(`POST ${player}/${sanction}`, () => given, lift);
    await time(`DELETE ${player}/${sanction}`, impose);
  }

  const newPass = () => ({ body: { name: unique() } });
  await time('POST /games/{game}/passes', newPass);
  await time('DELETE /games/{game}/passes/{pass}', async () => ({
    pass: (await send('POST /games/{game}/passes', newPass())).id,
  }));

  const newEntry = () => new Caller(site).submit(site.log);
  await time('DELETE /games/{game}/replays/{replay}', newEntry);
  await time('DELETE /games/{game}/scores/{board}', async () => ({
    query: `?replay=${(await newEntry()).replay}`,
  }));

  await time('POST /sign-in-links');
  await time('POST /sign-in', async () => ({ body: await send('POST /sign-in-links') }));
  await time('POST /sign-out');
  await watch.time('owner GET /', () => request(site.server.adminOrigin));
}

/** These outdate every open page, so they come last. */
export async function timeDeploys(site, watch) {
  const { send, time } = timerOf(site, watch);
  let points = 100;
  const newBuild = async () => {
    writeWorld(site.world, site.sizes, { points: ++points });
    return { body: await archiveOf(site) };
  };
  await time('POST /games/{game}/builds', newBuild);
  await time('POST /games/{game}/rollback', async () => {
    await send('POST /games/{game}/builds', await newBuild());
  });
}

/** Only `deploy` makes an archive, so it is sent to a listener that keeps it. */
async function archiveOf({ world, server }) {
  let archive;
  const listener = createServer(async (asked, response) => {
    if (asked.method === 'GET') return response.end('{}');
    archive = await buffer(asked);
    response.writeHead(500).end();
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const to = ['--to', `http://127.0.0.1:${listener.address().port}`];
  const token = ['--token-file', join(server.data, 'owner.key')];
  await tickroom('deploy', world, ...to, ...token)
    .catch((error) => {
      if (!archive) throw error;
    })
    .finally(() => listener.close());
  return archive;
}
