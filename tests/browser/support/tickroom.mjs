// The `tickroom` binary and the game folders that tests give it.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify, stripVTControlCharacters } from 'node:util';

export const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
export const BINARY = resolve(process.env.TICKROOM_BIN ?? join(ROOT, 'target/debug/tickroom'));

export const COINS = join(ROOT, 'examples/coins');
export const BENCH_ARENA = join(ROOT, 'bench/games/arena');
export const CARDS = join(ROOT, 'tests/browser/games/cards');
export const WALKER = join(ROOT, 'tests/browser/games/walker');

/** Only ever reached by a test that fails, so it is long enough for the slowest machine. */
export const PATIENCE_MS = 30_000;

/** It outlasts every test, since a server writes to its folder even as it stops. */
const SCRATCH = mkdtempSync(join(tmpdir(), 'tickroom-'));
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

export function temporaryFolder() {
  return mkdtempSync(join(SCRATCH, 'folder-'));
}

/** A copy of a game, for a test to edit, or for `dev` to keep its data in. */
export function copyGame(game) {
  const copy = join(temporaryFolder(), basename(game));
  cpSync(game, copy, { recursive: true, filter: (path) => basename(path) !== '.tickroom' });
  return copy;
}

export function edit(game, file, from, to) {
  const path = join(game, file);
  const text = readFileSync(path, 'utf8');
  assert.ok(text.includes(from), `${file} no longer has "${from}"`);
  writeFileSync(path, text.replace(from, to));
}

/** The number of the line that has `text`, from 1. */
export function lineOf(game, file, text) {
  const lines = readFileSync(join(game, file), 'utf8').split('\n');
  return lines.findIndex((line) => line.includes(text)) + 1;
}

/** Runs `tickroom dev` or `tickroom serve` on a free port, and waits for the game's address. */
export async function startServer(t, command, game, options = []) {
  let running;
  t.after(() => running?.stop());
  const data = ['--data', temporaryFolder()];
  const storing = command === 'serve' ? data : [];

  async function start(address) {
    running = await run([command, game, '--listen', address, ...storing, ...options]);
    const [, url] = await running.printed(new RegExp(`(http://\\S+/${basename(game)}/)\\s`));
    return url;
  }

  const url = await start('127.0.0.1:0');
  return {
    url,
    printed: (pattern) => running.printed(pattern),
    stop: (signal) => running.stop(signal),
    /** Starts a stopped server again, at the same address and with the same data. */
    restart: () => start(new URL(url).host),
    /** Sends the game's folder as it is now. */
    deploy: () => promisify(execFile)(BINARY, ['deploy', game, ...data]),
  };
}

/** With `detached` among the options, `stop` signals all that the program started, as Ctrl-C does. */
export async function run(args, program = BINARY, options = {}) {
  const child = spawn(program, args, options);
  await once(child, 'spawn');
  const closed = once(child, 'close');

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += stripVTControlCharacters(text);
      child.emit('output');
    });
  }

  /** Waits until the terminal has shown a match for `pattern`. */
  async function printed(pattern) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!pattern.test(output)) {
      await once(child, 'output', { signal }).catch(() => {
        assert.fail(`${program} never printed ${pattern}. It printed:\n${output}`);
      });
    }
    return output.match(pattern);
  }

  /** Resolves with the exit code, and the signal that ended it. */
  async function stop(signal) {
    const isRunning = child.exitCode === null && child.signalCode === null;
    if (options.detached && isRunning) process.kill(-child.pid, signal);
    else child.kill(signal);
    return closed;
  }

  return { printed, stop };
}
