// `tickroom serve` as its owner sees it: a process, a log, a data folder and the owner's calls.

import { execFile, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { BINARY, temporaryFolder } from '../../tests/browser/support/tickroom.mjs';

/** Runs a command to its end, and gives what it printed. */
export async function tickroom(...args) {
  const { stdout } = await promisify(execFile)(BINARY, args, { maxBuffer: Infinity });
  return stdout;
}

/** Emits `log` with each entry, and `died` if it ends unasked. A restart keeps its addresses. */
export class Server extends EventEmitter {
  origin = 'http://127.0.0.1:0';
  adminOrigin = 'http://127.0.0.1:0';
  data = temporaryFolder();
  #options;
  #child;
  #closed;

  constructor(scope, games, options = []) {
    super();
    this.games = games;
    this.#options = options;
    scope.after(() => this.stop());
  }

  get pid() {
    return this.#child.pid;
  }

  urlOf(game) {
    return `${this.origin}/${game}/`;
  }

  async start() {
    const [listen, admin] = [this.origin, this.adminOrigin].map((url) => new URL(url).host);
    const where = ['--listen', listen, '--admin', admin, '--data', this.data];
    const args = ['serve', this.games, ...where, '--log-format', 'json', ...this.#options];
    const child = (this.#child = spawn(BINARY, args));
    this.#closed = once(child, 'close');
    child.on('close', (code, signal) => child.killed || this.emit('died', code ?? signal));

    let lastLine = '';
    createInterface(child.stderr).on('line', (line) => {
      lastLine = line;
      // A panic is not JSON.
      const entry = line.startsWith('{') ? JSON.parse(line) : { level: 'ERROR', message: line };
      this.emit('log', entry);
    });
    for await (const line of createInterface(child.stdout)) {
      if (line.startsWith('http:')) this.origin = new URL(line).origin;
      if (!line.startsWith('admin ')) continue;
      this.adminOrigin = new URL(line.slice('admin '.length)).origin;
      this.token = readFileSync(join(this.data, 'owner.key'), 'utf8').trim();
      return;
    }
    await this.#closed;
    throw new Error(`the server did not start: ${lastLine}`);
  }

  /** Gives the exit code, which is null after a kill. */
  async stop(signal = 'SIGTERM') {
    this.#child?.kill(signal);
    return (await this.#closed)?.[0];
  }

  /** Runs a command that finds the server by its data folder. */
  command(...args) {
    return tickroom(...args, '--data', this.data);
  }

  /** `call` is a method and a path, such as `GET /games`. */
  owner(call, body) {
    const [method, path] = call.split(' ');
    const headers = { authorization: `Bearer ${this.token}` };
    return request(this.adminOrigin + path, { method, headers, body });
  }
}

/** Sends a plain object as JSON. Gives the answer's JSON or its bytes, and throws for a failure. */
export async function request(url, { body, ...options } = {}) {
  const isPlain = body?.constructor === Object;
  const response = await fetch(url, { ...options, body: isPlain ? JSON.stringify(body) : body });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${bytes}`);
  return response.headers.get('content-type')?.includes('json') ? JSON.parse(bytes) : bytes;
}
