// `cargo install --git` of the last commit. It compiles everything, so `cargo xtask test-install` runs it.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { makeAndPlay } from '../browser/support/install.mjs';
import { ROOT, temporaryFolder } from '../browser/support/tickroom.mjs';

test('cargo install --git gives a binary that makes a game and plays it', async (t) => {
  const root = temporaryFolder();
  const source = ['--git', pathToFileURL(ROOT).href, 'tickroom', '--locked'];
  const target = process.env.INSTALL_TARGET_DIR ?? join(ROOT, 'target/install');
  const output = ['--debug', '--root', root, '--target-dir', target];
  execFileSync('cargo', ['install', ...source, ...output], { cwd: root, stdio: 'inherit' });
  await makeAndPlay(t, join(root, 'bin'));
});
