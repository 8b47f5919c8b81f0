// The `tickroom` binary and the game folders that tests give it. Each is cleaned up with its test.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';

export const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
export const BINARY = resolve(process.env.TICKROOM_BIN ?? join(ROOT, 'target/debug/tickroom'));

export const COINS = join(ROOT, 'examples/coins');
export const CARDS = join(ROOT, 'tests/browser/games/cards');
export const WALKER = join(ROOT, 'tests/browser/games/walker');

/** Only ever reached by a test that fails, so it is long enough for the slowest machine. */
export const PATIENCE_MS = 30_000;

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'tickroom-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A copy of a game, for a test to edit. */
export function copyGame(t, game) {
  const copy = join(temporaryFolder(t), basename(game));
  cpSync(game, copy, { recursive: true });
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
export async function startServer(t, command, game) {
  const child = spawn(BINARY, [command, game, '--listen', '127.0.0.1:0']);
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
        assert.fail(`tickroom never printed ${pattern}. It printed:\n${output}`);
      });
    }
    return output.match(pattern);
  }

  async function stop() {
    child.kill();
    await closed;
  }

  t.after(stop);
  const [, url] = await printed(new RegExp(`(http://\\S+/${basename(game)}/)\\s`));
  return { url, printed, stop };
}
