// The soak's course: a stretch of restarts and deploys, and then one in which nothing is disturbed.

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryFolder } from '../../tests/browser/support/tickroom.mjs';
import { Server } from '../support/server.mjs';
import { untilNone } from '../support/tools.mjs';
import { Crowds } from './crowds.mjs';
import { GAMES, writeGame } from './games.mjs';
import { judgeGrowth, sample } from './growth.mjs';
import { openWitnesses } from './witnesses.mjs';

/** However short the soak, it goes through these once. The rollback undoes the first migration. */
const UPSETS = ['SIGTERM', 'rules', 'SIGKILL', 'migration', 'SIGKILL', 'rollback', 'migration'];
const UPSET_SHARE = 0.55;
const LEAST_SAMPLES = 6;

const OPTIONS = Object.entries({
  workers: 2,
  'gate-above': 64,
  // The players and their browser share the machine, and being busy is not what is tested.
  'max-load': 100,
  // Low enough to be reached, so that the data folder levels off.
  'max-result-mib': 1,
  'max-replay-mib': 1,
  'submissions-per-hour': 10_000,
  'allow-origin': '*',
}).flatMap(([name, value]) => [`--${name}`, String(value)]);

const EXPECTED_WARNING = /^these games share an origin/;
/** The earlier build's `migrate` cannot know of a later name. */
const ROLLBACK_WARNING = /shared\.token\d+/;

export class Soak {
  /** Each fault's text, with when it was first seen. */
  faults = new Map();
  /** For each sort of upset, the milliseconds from its start until everyone was back. */
  recoveries = {};
  seatsChecked = 0;
  upset = null;
  #editions = [{ rules: 1, schema: 1, formerSchema: 0 }];
  #lastNumber = 1;
  #began = Date.now();

  constructor(say) {
    this.say = (text) => say(`${this.seconds.toFixed(0).padStart(5)} s  ${text}`);
  }

  get seconds() {
    return (Date.now() - this.#began) / 1000;
  }

  get isUpset() {
    return this.upset !== null;
  }

  get #edition() {
    return this.#editions.at(-1);
  }

  fault = (text) => {
    if (this.faults.has(text)) return;
    this.faults.set(text, { second: Math.round(this.seconds), during: this.upset });
    this.say(`FAULT: ${text}`);
  };

  async run(scope, seconds) {
    await this.#begin(scope);
    const began = this.seconds;
    for (let done = 0; done < UPSETS.length || this.seconds < began + seconds * UPSET_SHARE;) {
      await this.#play();
      await this.#disturb(UPSETS[done++ % UPSETS.length]);
    }

    this.say('no more restarts or deploys');
    const [calmFrom, samples] = [this.seconds, []];
    const before = await this.#look();
    while (samples.length < LEAST_SAMPLES || this.seconds < began + seconds) {
      await this.#play();
      samples.push(sample(this.server));
    }
    this.growth = { seconds: Math.round(this.seconds - calmFrom) };
    Object.assign(this.growth, judgeGrowth(samples, this.fault));
    await this.#recover(before, ['room', 'seat', 'mark', 'token']);
    await this.#end();
  }

  async #begin(scope) {
    this.server = new Server(scope, temporaryFolder(), OPTIONS);
    this.server.on('died', (how) => this.fault(`the server ended by itself, with ${how}`));
    this.server.on('log', ({ level, message }) => {
      const isOfRollback = this.upset === 'rollback' && ROLLBACK_WARNING.test(message);
      const isExpected = level === 'WARN' && (isOfRollback || EXPECTED_WARNING.test(message));
      if (level !== 'INFO' && !isExpected) this.fault(`the server logged ${level} ${message}`);
    });
    this.#writeGames();
    await this.server.start();
    this.crowds = new Crowds(scope, this.server, this.fault);
    await this.crowds.moveIn();
    this.witnesses = await openWitnesses(scope, this.server, this.#edition, this);
    for (const witness of this.witnesses) await untilNone(() => witness.lacking(this.#edition));
    this.say(`${this.crowds.figures.residents} players and ${this.witnesses.length} pages are in`);
  }

  async #end() {
    for (const witness of this.witnesses) await witness.audit(this.server);
    await this.crowds.moveOut();
    this.upset = 'the end';
    await this.#stop('SIGTERM');
  }

  /** Its length varies, so that upsets fall in every phase of a round. */
  async #play() {
    await this.crowds.visit();
    await sleep(Math.random() * 2000);
    for (const witness of this.witnesses) await witness.audit(this.server);
  }

  async #disturb(upset) {
    const before = await this.#look();
    const began = Date.now();
    this.upset = upset;
    const reloadsPages = await this.#cause(upset);
    if (reloadsPages) before.seats.clear();
    // A match loses the renamed field in a rollback.
    await this.#recover(before, [
      'room',
      'seat',
      'mark',
      ...(upset === 'rollback' ? [] : ['token']),
    ]);
    (this.recoveries[upset] ??= []).push(Date.now() - began);
    this.say(`${upset}: all were back in ${((Date.now() - began) / 1000).toFixed(1)} s`);

    const finishing = this.#untilEachFinishes();
    await Promise.all([finishing, reloadsPages && this.crowds.replaceOutdated()]);
    this.upset = null;
  }

  /** Play has really gone on once every page that is told results has had another. */
  #untilEachFinishes() {
    const scored = this.witnesses.filter(({ sort }) => !['relay', 'link'].includes(sort));
    const counts = scored.map(({ finished }) => finished);
    return untilNone(() =>
      scored
        .filter(({ finished }, index) => finished === counts[index])
        .map(({ game }) => `a page of ${game} has had no result`),
    );
  }

  /** Gives whether pages must reload. */
  async #cause(upset) {
    if (upset.startsWith('SIG')) {
      await this.#stop(upset);
      await this.server.start();
      return false;
    }
    if (upset === 'rollback') {
      this.#editions.pop();
      for (const game of Object.keys(GAMES)) await this.#deploy('--rollback', '--game', game);
      return true;
    }
    const [number, former] = [++this.#lastNumber, this.#edition];
    const renamed = upset === 'migration' && { schema: number, formerSchema: former.schema };
    this.#editions.push({ ...former, rules: number, ...renamed });
    this.#writeGames();
    await this.#deploy();
    return upset === 'migration';
  }

  async #stop(signal) {
    const code = await this.server.stop(signal);
    if (signal === 'SIGTERM' && code !== 0) this.fault(`after SIGTERM the server exited ${code}`);
  }

  async #deploy(...options) {
    const printed = await this.server.command('deploy', this.server.games, '--json', ...options);
    for (const line of printed.trim().split('\n')) {
      const { game, ended, suspended, restored } = JSON.parse(line);
      if (ended + suspended > 0) this.fault(`a deploy ended or suspended rooms: ${line}`);
      if (restored === 0) continue;
      for (const witness of this.witnesses) if (witness.game === game) witness.results.noteRewind();
    }
  }

  #writeGames() {
    for (const [name, game] of Object.entries(GAMES)) {
      writeGame(join(this.server.games, name), game, this.#edition);
    }
  }

  async #look() {
    const pages = await Promise.all(this.witnesses.map((witness) => witness.look()));
    for (const { game, players } of (await this.server.owner('GET /games')).games) {
      if (players < GAMES[game].players) this.fault(`${game} has only ${players} players`);
    }
    return { pages, seats: await this.crowds.seats() };
  }

  /** Waits until everyone plays again, and checks that they are where they were `before`. */
  async #recover(before, kept) {
    await untilNone(async () => {
      const seats = await this.crowds.seats();
      return [...before.seats].filter((seat) => !seats.has(seat)).map((seat) => `no ${seat}`);
    }, 250);
    this.seatsChecked += before.seats.size;
    for (const [index, witness] of this.witnesses.entries()) {
      await untilNone(() => witness.lacking(this.#edition));
      await witness.compare(before.pages[index], kept);
    }
  }
}
