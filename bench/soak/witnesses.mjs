// Real pages, which play in every type of room and tell what they see.

import { launch } from '../../tests/browser/support/browser.mjs';
import { exportGame, serveFiles } from '../../tests/browser/support/links.mjs';
import { temporaryFolder } from '../../tests/browser/support/tickroom.mjs';
import { GAMES, LINKED, writeGame } from './games.mjs';
import { Results, Verdicts } from './ledger.mjs';

/** What a page may meet while its server restarts or is deployed to, and only then. */
const UPSETS = ['connection-lost', 'timed-out', 'server-closing', 'build-changed', 'unranked'];
/**
 * The browser's own lines. A solo page hears of a new build when it is refused a ticket, and sends
 * a run again that a stopping server has refused.
 */
const NETWORK_ERROR =
  /net::ERR_|WebSocket connection to .* failed|status of (422 .*\/ticket|503 .*\/submit)\)$/;
/** A duel's loser is sent back to the queue. */
const ROUTINE = ['match-over', 'closed'];

class Witness {
  results = new Results();
  verdicts = new Verdicts();
  movesSent = 0;

  constructor(game, sort, soak) {
    Object.assign(this, { game, sort, soak });
  }

  fault(text) {
    this.soak.fault(`a page of ${this.game}: ${text}`);
  }

  async open(browser, url) {
    const device = await browser.newContext({ viewport: { width: 200, height: 200 } });
    // So that a link room's play all passes through the rendezvous.
    await device.addInitScript(() => delete globalThis.RTCPeerConnection);
    await device.exposeFunction('tell', (told) => this.#hear(told));
    this.page = await device.newPage();
    this.page.on('crash', () => this.fault('it crashed'));
    this.page.on('pageerror', (error) => this.fault(`it threw ${error.stack}`));
    this.page.on('console', (message) => {
      const text = `${message.text()} (${message.location().url})`;
      const isExcused = this.soak.isUpset && NETWORK_ERROR.test(text);
      if (message.type() === 'error' && !isExcused) this.fault(`it logged ${text}`);
    });
    await this.page.goto(url);
    await this.page.waitForFunction(() => globalThis.look);
    return this;
  }

  #hear({ fault, result, verdict, move, reason, code = reason }) {
    if (fault) this.fault(fault);
    if (result) this.results.note(result);
    if (verdict) this.verdicts.note(verdict);
    if (move === 'sent') this.movesSent += 1;
    if (!code || (this.sort === 'match' && ROUTINE.includes(code))) return;
    const isUpset = UPSETS.includes(code) || (move && code === 'closed');
    if (!isUpset || !this.soak.isUpset) this.fault(`it was told ${code}`);
  }

  /** How many rounds, matches or runs it has seen the result of. */
  get finished() {
    return this.results.count + this.verdicts.count;
  }

  /** It is empty while the page reloads. */
  look() {
    return this.page.evaluate(() => look()).catch(() => ({}));
  }

  /** Why it is not yet playing `edition`. */
  async lacking(edition) {
    const now = await this.look();
    const checks = {
      'is not playing': now.status === 'playing',
      'has not reloaded': this.sort === 'link' || now.schema === edition.schema,
      'is not under the new rules':
        !['room', 'solo'].includes(this.sort) || now.rules === edition.rules,
      'has not met the other': this.sort !== 'link' || now.people === 2,
    };
    const failed = Object.keys(checks).filter((check) => !checks[check]);
    return failed.map((check) => `a page of ${this.game} ${check}: ${JSON.stringify(now)}`);
  }

  /** `keys` are those of `look` that must be as they were. */
  async compare(before, keys) {
    const now = await this.look();
    for (const key of keys) {
      if (now[key] !== before[key]) this.fault(`its ${key} was ${before[key]}, and is ${now[key]}`);
    }
    if (now.moves > this.movesSent) this.fault('more commands have run than it sent');
  }

  async audit(server) {
    const faults = [];
    if (this.sort === 'solo') faults.push(...(await this.verdicts.audit(server, this.game)));
    if (this.sort === 'room' || this.sort === 'match') {
      const readRecords = () =>
        this.page.evaluate(async () => (await import('./_tickroom/client.js')).player.records());
      faults.push(...(await this.results.audit(readRecords)));
    }
    for (const fault of faults) this.fault(fault);
  }
}

/** `soak` has `fault(text)`, and `isUpset` while the server is being restarted or deployed to. */
export async function openWitnesses(scope, server, edition, soak) {
  const browser = await launch(scope);
  const witnesses = [];
  for (const [game, { pages = [], room }] of Object.entries(GAMES)) {
    const url = server.urlOf(game) + (room ? `?room=${room}` : '');
    for (const sort of pages)
      witnesses.push(await new Witness(game, sort, soak).open(browser, url));
  }

  const linked = temporaryFolder();
  writeGame(linked, LINKED, edition);
  const site = await serveFiles(scope, (await exportGame(linked, server.origin)).out);
  const host = await new Witness('the export', 'link', soak).open(browser, site.url);
  const link = await host.page.evaluate(() => tickroom.link.url);
  return [...witnesses, host, await new Witness('the export', 'link', soak).open(browser, link)];
}
