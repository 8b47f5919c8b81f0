// A server that has been filled with players, rooms and scores, all through its public calls.

import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { launch, newDevice } from '../../tests/browser/support/browser.mjs';
import { atLocalhost } from '../../tests/browser/support/players.mjs';
import { run, temporaryFolder } from '../../tests/browser/support/tickroom.mjs';
import { request, Server } from '../support/server.mjs';
import { times, writeGames } from './games.mjs';

const OPTIONS = ['--max-load', '100', '--allow-origin', '*'];
const CALLS_AT_ONCE = 16;
const OPS_AT_ONCE = 64;

async function forEach(items, act) {
  const waiting = items.values();
  const work = async () => {
    for (const item of waiting) await act(item);
  };
  await Promise.all(times(CALLS_AT_ONCE, work));
}

export const unique = () => randomBytes(8).toString('hex');

/** A player of `world`, as its HTTP calls know one. */
export class Caller {
  constructor(site, authorization = `Device ${randomBytes(16).toString('base64')}`) {
    this.api = `${site.server.urlOf('world')}_tickroom/`;
    this.headers = { authorization, origin: atLocalhost(site.server.origin) };
  }

  get(path) {
    return request(this.api + path, { headers: this.headers });
  }

  post(path, body = {}) {
    return request(this.api + path, { method: 'POST', headers: this.headers, body });
  }

  async identified() {
    ({ id: this.id } = await this.post('players/me'));
    return this;
  }

  async submit(log) {
    const { ticket } = await this.post('ticket', { boards: ['logs'] });
    return this.post('submit', { ticket, log });
  }
}

export class Site {
  constructor(scope, sizes) {
    Object.assign(this, { scope, sizes });
    this.server = new Server(scope, temporaryFolder(), OPTIONS);
    this.world = join(this.server.games, 'world');
    /** What a game of `replaySeconds` in another engine would submit. */
    this.log = times(sizes.replaySeconds * 500, (index) => index % 7);
  }

  async fill() {
    const { server, sizes } = this;
    writeGames(server.games, sizes);
    await server.start();
    this.browser = await launch(this.scope);
    await this.#addPlayers();

    // The hero is the player whom most calls are made for. They sit in the room `big`.
    this.hero = await this.richPage();
    this.logged = await this.hero.caller.submit(this.log);
    await this.hero.evaluate(playRounds, sizes.records);
    await this.#seat('world', sizes.seats, '--room', 'big');
    await this.hero.evaluate(() => room.command('fill'));
    const solo = await this.page();
    await Promise.all([this.playSolo(solo), this.#addRooms()]);
    this.run = await solo.evaluate(() => room.submit());
    this.runFile = Buffer.from(await solo.evaluate(() => [...room.run.serialize()]));
    await solo.context().close();
    await this.hero.evaluate(() => room.command('stop'));
  }

  /** A page of a game, on a device of its own. All that the client exports is global there. */
  async page(url = atLocalhost(this.server.urlOf('world'))) {
    const page = await (await newDevice(this.browser)).newPage();
    await page.goto(url);
    return page;
  }

  /** A player with saves, stats, friends and a score. */
  async richCaller(caller = new Caller(this)) {
    const { saves, friends } = this.sizes;
    const ops = times(saves, (index) => [
      { id: unique(), op: 'set', key: `level:${index}`, value: times(50, unique) },
      { id: unique(), op: 'add', key: `stat${index}`, value: 1 },
    ]).flat();
    while (ops.length > 0) {
      await caller.post('players/saves/write', { ops: ops.splice(0, OPS_AT_ONCE) });
    }
    const { code } = await caller.post('players/friends/code');
    const befriend = (friend) => friend.post('players/friends/add', { code });
    await forEach(this.players.slice(0, friends), befriend);
    await caller.submit([1]);
    return caller.identified();
  }

  /** The same in a page, whose `caller` is its player. */
  async richPage() {
    const page = await this.page();
    const asked = page.waitForRequest('**/players/me');
    await page.evaluate(() => player.get());
    page.caller = await this.richCaller(new Caller(this, (await asked).headers().authorization));
    return page;
  }

  /** Plays a run of `replaySeconds` to its end. */
  playSolo(page) {
    return page.evaluate(async (seconds) => {
      globalThis.room = await openRoom({ solo: true });
      await room.command('fill');
      while (room.tick < seconds * room.tickRate) {
        room.input({ x: Math.random() * 2 - 1, y: Math.random() * 2 - 1 });
        await room.command('poke');
      }
      await room.command('stop');
      while (!room.run.ended) await new Promise(requestAnimationFrame);
    }, this.sizes.replaySeconds);
  }

  async #addPlayers() {
    const { server, sizes } = this;
    this.players = times(sizes.players, () => new Caller(this));
    await forEach([...this.players.entries()], async ([index, player]) => {
      ({ id: player.id } = await player.post('players/rename', { name: `Player ${index}` }));
      await player.submit([index]);
    });
    await forEach(this.players.slice(-sizes.sanctions), async ({ id }) => {
      await server.owner(`POST /games/world/players/${id}/mute`);
      await server.owner(`POST /games/world/players/${id}/ban`);
    });
    await forEach(times(sizes.passes, unique), (name) =>
      server.owner('POST /games/world/passes', { name }),
    );
  }

  async #addRooms() {
    await this.#seat('world', this.sizes.rooms, '--per-room', '1');
    await this.#seat('lobby', this.sizes.rooms, '--per-room', '1');
    await this.#seat('lobby', this.sizes.seats, '--room', 'big');
  }

  /** Their links are dropped, so their seats are held and they take no time from what is measured. */
  async #seat(game, players, ...where) {
    const options = ['--players', players, ...where, '--warmup', '0', '--seconds', '600', '--json'];
    const load = await run(['load', this.server.urlOf(game), ...options]);
    await load.printed(/"measuring"/).finally(() => load.stop('SIGKILL'));
  }
}

/** Runs in the page. */
async function playRounds(count) {
  globalThis.room = await openRoom({ room: 'big', reload: false });
  while (room.round.number <= count) {
    const { number } = room.round;
    await room.command('stop');
    while (room.round.number === number) await new Promise(requestAnimationFrame);
  }
}
