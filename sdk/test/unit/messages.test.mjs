// `@ts-expect-error` accepts any error at all. This takes the directives out of the type tests and
// checks that each line fails with the words that its directive quotes.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

const root = new URL('../../../', import.meta.url);
const originals = new URL('sdk/test/types/', root);
// As deep in the repository as the originals, so that tsconfig.json's relative path still holds.
const copies = new URL('target/sdk/types/', root);
const DIRECTIVE = '@ts-expect-error ';

/** Copies the type tests without their directives. Returns the words expected, by `file:line`. */
function copyWithoutDirectives() {
  rmSync(copies, { recursive: true, force: true });
  mkdirSync(copies, { recursive: true });
  const expected = new Map();
  for (const file of readdirSync(originals)) {
    const source = readFileSync(new URL(file, originals), 'utf8');
    writeFileSync(new URL(file, copies), source.replaceAll(DIRECTIVE, ''));
    source.split(/\r?\n/).forEach((line, index) => {
      const words = line.split(DIRECTIVE)[1];
      if (words) expected.set(`${file}:${index + 2}`, words);
    });
  }
  return expected;
}

/** Runs tsc on the copies. Returns its messages, by `file:line`. */
function compile() {
  const { stdout } = spawnSync('npx tsc --pretty false', {
    cwd: copies,
    shell: true,
    encoding: 'utf8',
  });
  const messages = new Map();
  for (const error of stdout.trim().split(/\n(?! )/)) {
    const [, file, line] = error.match(/^(.+?)\((\d+),/) ?? assert.fail(error);
    const place = `${file}:${line}`;
    messages.set(place, (messages.get(place) ?? '') + error);
  }
  return messages;
}

test('each mistake in the type tests gets the message that it quotes', () => {
  const expected = copyWithoutDirectives();
  const messages = compile();
  assert.deepEqual(new Set(messages.keys()), new Set(expected.keys()));
  for (const [place, words] of expected) {
    assert.ok(messages.get(place).includes(words), `no "${words}" in ${messages.get(place)}`);
  }
});
