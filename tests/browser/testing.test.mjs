// `tickroom/testing` in a new game outside the checkout, as an author runs it.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, ROOT, temporaryFolder } from './support/tickroom.mjs';

const game = join(temporaryFolder(), 'mój game');
execFileSync(BINARY, ['new', game]);
mkdirSync(join(game, 'node_modules'));
symlinkSync(join(game, '.tickroom/sdk'), join(game, 'node_modules/tickroom'));
symlinkSync(join(ROOT, 'node_modules/vitest'), join(game, 'node_modules/vitest'));
cpSync(join(ROOT, 'tests/browser/games/bench'), join(game, '.bench'), { recursive: true });

function node(args, binary = BINARY) {
  const { NODE_TEST_CONTEXT: _, ...env } = { ...process.env, TICKROOM_BIN: binary, NO_COLOR: '1' };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: game, env });
  return { status, printed: `${stdout}${stderr}` };
}

const [, example] = readFileSync(join(ROOT, 'docs/testing.md'), 'utf8').match(/```js\n(.*?)```/s);

test("the docs' example and the template's own tests pass under node --test", () => {
  writeFileSync(join(game, 'docs.test.mjs'), example);
  const { status, printed } = node(['--test', 'docs.test.mjs', 'coins.test.mjs']);
  assert.equal(status, 0, printed);
  assert.match(printed, /pass 3/);
});

test('the example passes under Vitest, and fails there when it is wrong', () => {
  const vitest = (text) => {
    writeFileSync(join(game, 'docs.spec.ts'), text.replace("'node:test'", "'vitest'"));
    return node([join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', 'docs.spec.ts']);
  };
  const { status, printed } = vitest(example);
  assert.equal(status, 0, printed);
  assert.match(vitest(example.replace('{ x: 1 }', '{ x: -1 }')).printed, /1 failed/);
});

test('every part of a test room does as the docs say', () => {
  const { status, printed } = node(['--test', '.bench/cases.mjs']);
  assert.equal(status, 0, printed);
  assert.match(printed, /pass 8/);
});

test('a missing binary is named', () => {
  assert.match(node(['coins.test.mjs'], 'no-such-binary').printed, /Cannot run no-such-binary/);
});
