// The HTTP calls on the players' port: files, the players' API, the boards' API and MCP.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addAuthenticator } from '../../tests/browser/support/players.mjs';
import { ROOT } from '../../tests/browser/support/tickroom.mjs';
import { request } from '../support/server.mjs';
import { Caller, unique } from './site.mjs';

/** By the pages that specify them. */
export function listPlayerCalls() {
  const read = (page) => readFileSync(join(ROOT, 'docs', page), 'utf8');
  const all = (text, pattern, name) => [...text.matchAll(pattern)].map(([, found]) => name(found));
  const tables = read('players-api.md')
    .match(/^\| Call \|.*?\n(?!\|)/gms)
    .join('');
  const boards = read('boards-api.md');
  return [
    ...all(tables, /^\| `(.*?)`/gm, (call) => `http POST players/${call}`),
    ...all(boards, /^## `(.*)`/gm, (call) => `http ${call}`),
    ...all(boards, /^\| `(replays.*?)`/gm, (path) => `http GET ${path}`),
  ];
}

export async function timeHttp(site, watch) {
  for (const part of [timeFiles, timePlayers, timeAccounts, timeBoards, timeAgents]) {
    await part(site, watch);
  }
}

async function timeFiles({ server, hero, run }, watch) {
  const own = [
    'client.js',
    'players.js',
    'replays.js',
    'talk.js',
    'game.js',
    'rules.js',
    'replica.wasm',
    'host.wasm',
    'manifest.bin',
  ];
  const files = ['', 'view.ts', 'assets/0.json', ...own.map((name) => `_tickroom/${name}`)];
  const paths = [
    '/',
    '/healthz',
    '/lobby/_tickroom/relay.wasm',
    ...files.map((file) => `/world/${file}`),
  ];
  for (const path of paths)
    await watch.time(`http GET ${path}`, () => request(server.origin + path));

  const { edition } = await hero.caller.get(`replays/${run.replay}`);
  const url = `${server.urlOf('world')}${edition}_tickroom/game.js`;
  await watch.time("http GET an edition's game.js", () => request(url));
}

/** `prepare` may give the call's `body`, and its `caller` if that is not the hero. */
function timerOf({ hero }, watch) {
  return (call, prepare, finish) => {
    const send = ({ caller = hero.caller, body } = {}) =>
      caller.post(`players/${call.split(',')[0]}`, body);
    return watch.time(`http POST players/${call}`, send, { prepare, finish });
  };
}

async function timePlayers(site, watch) {
  const [time, hero, [friend]] = [timerOf(site, watch), site.hero.caller, site.players];
  const reads = [
    'me',
    'export',
    'records',
    'saves/list',
    'stats/list',
    'friends/list',
    'friends/code',
  ];
  for (const call of reads) await time(call);
  await time('rename', () => ({ body: { name: unique() } }));
  await time('delete', async () => ({ caller: await site.richCaller() }));
  await time('saves/get', () => ({ body: { key: 'level:3' } }));
  await time('saves/write', () => ({
    body: { ops: [{ id: unique(), op: 'set', key: 'volume', value: Math.random() }] },
  }));

  const stranger = await new Caller(site).identified();
  const body = { ...(await stranger.post('players/friends/code')) };
  const unfriend = () => hero.post('players/friends/remove', { id: stranger.id });
  await time('friends/peek', () => ({ body }));
  await time('friends/add', () => ({ body }), unfriend);
  await time('friends/remove', async () => ({
    body: { id: (await hero.post('players/friends/add', body)).id },
  }));
  await time('friends/invite', () => ({ body: { id: friend.id, room: 'big' } }));
  await time('friends/invites', async () => {
    await hero.post('players/friends/invite', { id: friend.id, room: 'big' });
    return { caller: friend };
  });
}

/** Accounts and the requests that lead to them, with a browser's virtual authenticator. */
class Accounts {
  constructor(site, page) {
    Object.assign(this, { site, page });
  }

  /** The body of a `passkeys/add`. The passkey is `this.passkeys` until the next. */
  async enrolment(caller) {
    const { options } = await caller.post('players/passkeys/begin-add');
    return this.#sign([], options, async (json) => {
      const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(json);
      return (await navigator.credentials.create({ publicKey })).toJSON();
    });
  }

  async open(caller) {
    await caller.post('players/passkeys/add', await this.enrolment(caller));
    return caller;
  }

  /** The body of a `passkeys/sign-in` to the account that was last opened. */
  async proof(guest) {
    const { options } = await guest.post('players/passkeys/begin-sign-in');
    return this.#sign(this.passkeys, options, async (json) => {
      const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(json);
      return (await navigator.credentials.get({ publicKey })).toJSON();
    });
  }

  /** A second device of an account. Each of its saves is in conflict with the account's. */
  async merged() {
    await this.open(await this.site.richCaller());
    const guest = await this.site.richCaller();
    await guest.post('players/passkeys/sign-in', await this.proof(guest));
    return guest;
  }

  async #sign(passkeys, options, ceremony) {
    const read = await addAuthenticator(this.page, passkeys);
    const credential = await this.page.evaluate(ceremony, options);
    this.passkeys = await read();
    await read.unplug();
    return { credential };
  }
}

async function timeAccounts(site, watch) {
  const [time, accounts] = [timerOf(site, watch), new Accounts(site, await site.page())];
  const guest = () => ({ caller: new Caller(site) });
  await time('passkeys/begin-add', guest);
  await time('passkeys/begin-sign-in', guest);
  await time('passkeys/add', async () => {
    const caller = await site.richCaller();
    return { caller, body: await accounts.enrolment(caller) };
  });
  await time('passkeys/sign-in', async () => {
    await accounts.open(await site.richCaller());
    const caller = await site.richCaller();
    return { caller, body: await accounts.proof(caller) };
  });

  const caller = await accounts.merged();
  for (const call of ['passkeys/list', 'sessions/list', 'conflicts/list']) {
    await time(call, () => ({ caller }));
  }
  await time('conflicts/resolve', async () => {
    const [{ id, version }] = (await caller.post('players/conflicts/list')).conflicts;
    return { caller, body: { id, version, keep: 'guest' } };
  });
  const signedIn = async () => {
    const device = new Caller(site);
    await device.post('players/passkeys/sign-in', await accounts.proof(device));
    return device;
  };
  await time('sign-out', async () => ({ caller: await signedIn() }));
  await time('sessions/revoke', () => signedIn().then(() => ({ caller, body: { others: true } })));
  await time('passkeys/remove', async () => {
    await accounts.open(caller);
    const [{ id }] = (await caller.post('players/passkeys/list')).passkeys;
    return { caller, body: { id } };
  });
  await accounts.page.context().close();
}

async function timeBoards(site, watch) {
  const hero = site.hero.caller;
  await watch.time('http POST ticket', () => hero.post('ticket'));
  await watch.time('http POST submit', ({ caller, body }) => caller.post('submit', body), {
    async prepare() {
      const caller = new Caller(site);
      const { ticket } = await caller.post('ticket', { boards: ['logs'] });
      return { caller, body: { ticket, log: site.log } };
    },
  });
  const { replays } = await hero.get('replays?room=big');
  for (const [name, path] of Object.entries({
    'scores/BOARD': 'scores/logs',
    'scores/BOARD, around me': 'scores/logs?around=5',
    'scores/BOARD, its last page': `scores/logs?offset=${site.sizes.players * 0.9}`,
    'replays/ID': `replays/${site.run.replay}`,
    'replays/ID/file': `replays/${site.run.replay}/file`,
    'replays/ID/file, a film': `replays/${replays[0].id}/file`,
    'replays?room=NAME': 'replays?room=big',
  })) {
    await watch.time(`http GET ${name}`, () => hero.get(path));
  }
}

/** Gives a function that calls the MCP tools with a new pass. */
export async function newAgent({ server }, name = unique()) {
  const { pass } = await server.owner('POST /games/world/passes', { name });
  const headers = {
    authorization: `Bearer ${pass}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  return async (tool, given = {}) => {
    const body = {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: tool, arguments: given },
    };
    const url = `${server.urlOf('world')}_tickroom/mcp`;
    const answer = await request(url, { method: 'POST', headers, body });
    if (answer.result?.isError !== false) throw new Error(JSON.stringify(answer));
  };
}

async function timeAgents(site, watch) {
  const tools = {
    join: { room: 'big' },
    look: {},
    goal: { name: 'rest' },
    line: { name: 'hello' },
    leave: {},
  };
  for (const [tool, given] of Object.entries(tools)) {
    await watch.time(`http POST mcp, ${tool}`, (agent) => agent(tool, given), {
      async prepare() {
        const agent = await newAgent(site);
        if (tool !== 'join') await agent('join', tools.join);
        if (tool === 'goal' || tool === 'line') await agent('look');
        return agent;
      },
      finish: (agent) => tool === 'leave' || agent('leave'),
    });
  }
}
