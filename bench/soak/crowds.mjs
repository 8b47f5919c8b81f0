// Simulated players: those who stay through restarts, and those who come and go.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { BINARY } from '../../tests/browser/support/tickroom.mjs';
import { GAMES } from './games.mjs';

const LONGER_THAN_ANY_SOAK = '86400';
const VISIT_SECONDS = '3';

/** One run of `tickroom load`. */
class Load {
  constructor(url, players, options) {
    const always = ['--json', '--quiet', '--warmup', '0', '--patience', '60', '--replicas', '4'];
    this.child = spawn(BINARY, ['load', url, '--players', players, ...always, ...options]);
    this.events = {};
    const lines = createInterface(this.child.stdout).on('line', (line) => {
      const told = JSON.parse(line);
      this.events[told.event] = told;
    });
    this.closed = once(this.child, 'close');
    this.seated = Promise.race([once(lines, 'line'), this.closed]);
  }
}

export class Crowds {
  figures = { residents: 0, visits: 0, reconnects: 0, snapshots: 0, refusals: {} };
  #residents = new Map();
  #running = new Set();

  constructor(scope, server, fault) {
    Object.assign(this, { server, fault });
    scope.after(() => this.#running.forEach((load) => load.child.kill('SIGKILL')));
  }

  async moveIn() {
    this.figures.residents = 0;
    for (const [name, { players, room }] of Object.entries(GAMES)) {
      if (!players) continue;
      const where = room ? ['--room', room] : [];
      const load = this.#start(name, players, ['--seconds', LONGER_THAN_ANY_SOAK, ...where]);
      this.#residents.set(name, load);
      this.figures.residents += players;
      await load.seated;
    }
  }

  /** `load` cannot reload as a page does, so after such a deploy its players have all been refused. */
  async replaceOutdated() {
    await this.moveOut(['build-changed']);
    await this.moveIn();
  }

  async moveOut(refusals = []) {
    for (const load of this.#residents.values()) load.child.kill('SIGINT');
    const expected = ['server-closing', ...refusals];
    for (const [name, load] of this.#residents) await this.#judge(name, load, expected);
  }

  async visit() {
    const visited = Object.entries(GAMES).filter(([, game]) => game.visitors);
    const visits = visited.map(async ([name, { visitors }]) => {
      await this.#judge(name, this.#start(name, visitors, ['--seconds', VISIT_SECONDS]), []);
      this.figures.visits += visitors;
    });
    await Promise.all(visits);
  }

  /** Who is connected in which of each room's first 256 seats. The queue's players move on by themselves. */
  async seats() {
    const seats = new Set();
    for (const game of this.#residents.keys()) {
      const { rooms } = await this.server.owner(`GET /games/${game}/rooms`);
      for (const { name, status } of rooms) {
        if (status !== 'running' || name.startsWith('~match.')) continue;
        const room = await this.server.owner(`GET /games/${game}/room?name=${name}`);
        const people = room.seats.filter(({ player, away }) => player && !away);
        for (const { seat, player } of people) seats.add(`${player} in ${game}/${name} #${seat}`);
      }
    }
    return seats;
  }

  #start(name, players, options) {
    const load = new Load(this.server.urlOf(name), players, options);
    this.#running.add(load);
    return load;
  }

  async #judge(name, load, expected) {
    await load.closed;
    this.#running.delete(load);
    const { done, error } = load.events;
    if (!done) return this.fault(`load of ${name} gave no report: ${error?.error}`);

    const { refusals, failed, decode_errors: undecoded, poses } = done;
    const outdated = refusals['build-changed'] ?? 0;
    if (failed > outdated) this.fault(`${name} lost ${failed - outdated} players: ${error?.error}`);
    if (undecoded > 0) this.fault(`${undecoded} players of ${name} could not decode a message`);
    if (poses?.wrong > 0) this.fault(`${name} relayed ${poses.wrong} wrong poses`);
    for (const [code, count] of Object.entries(refusals)) {
      if (!expected.includes(code)) this.fault(`${name} refused ${count} players with ${code}`);
      this.figures.refusals[code] = (this.figures.refusals[code] ?? 0) + count;
    }
    this.figures.reconnects += done.reconnects;
    this.figures.snapshots += done.snapshots;
  }
}
