// `cargo install --git`, from a local repository that has the working tree as its one commit.

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join, relative } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { COMMIT_ALL, makeAndPlay } from '../browser/support/install.mjs';
import { BINARY, ROOT, temporaryFolder } from '../browser/support/tickroom.mjs';

const TARGET = dirname(dirname(BINARY));

/** The same each time, since cargo keeps a clone for each URL that it is given. */
const WORK = join(TARGET, 'install');

function commitWorkingTree(repository) {
  mkdirSync(repository, { recursive: true });
  const env = { ...process.env, GIT_DIR: repository, GIT_WORK_TREE: ROOT };
  execFileSync('sh', ['-c', COMMIT_ALL], { cwd: ROOT, env, stdio: 'pipe' });
}

function isTestProgram(path) {
  return basename(dirname(path)) === 'deps' && ['', '.o'].includes(extname(path));
}

/**
 * Saves compiling other people's crates again. The checkout's own folder will not do: cargo gives
 * our crates the same names wherever their sources are, and would take one copy's for the other's.
 */
function copyDependencies(target) {
  for (const part of ['debug/.fingerprint', 'debug/build', 'debug/deps', 'replica']) {
    const from = join(TARGET, part);
    const filter = (path) => !relative(from, path).includes('tickroom') && !isTestProgram(path);
    if (!existsSync(from)) continue;
    cpSync(from, join(target, part), { recursive: true, preserveTimestamps: true, filter });
  }
}

test('cargo install --git gives a binary that makes a game and plays it', async (t) => {
  const clean = () => rmSync(WORK, { recursive: true, force: true });
  clean();
  t.after(clean);
  const [repository, target, root] = [
    join(WORK, 'source.git'),
    join(WORK, 'target'),
    temporaryFolder(),
  ];
  commitWorkingTree(repository);
  copyDependencies(target);

  const source = ['--locked', '--git', pathToFileURL(repository).href, 'tickroom'];
  const output = ['--debug', '--root', root, '--target-dir', target];
  execFileSync('cargo', ['install', ...source, ...output], { cwd: root, stdio: 'inherit' });
  await makeAndPlay(t, join(root, 'bin'));
});
