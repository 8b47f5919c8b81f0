// The release archive and the npm package, as `cargo xtask package` makes them of this binary.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { checkEntries, makeAndPlay, newShell, playTogether, SDK, TSC } from './support/install.mjs';
import { BINARY, edit, ROOT, run, temporaryFolder, WALKER } from './support/tickroom.mjs';

const PLATFORM = `${process.platform}-${process.arch}`;

/** Returns the paths of what was made. */
function pack(...options) {
  const args = [join(ROOT, 'packaging/main.mjs'), ...options, '--out', temporaryFolder()];
  return execFileSync(process.execPath, args, { encoding: 'utf8' }).trim().split('\n');
}

describe('packed for this platform', () => {
  const shell = newShell();
  const launcher = join(shell.home, 'node_modules/.bin/tickroom');
  let archive, tarball;
  before(() => {
    [archive, tarball] = pack('--binary', BINARY);
    shell.run(`echo {} > package.json && npm install --offline --ignore-scripts ${tarball}`);
  });

  test('the archive makes a game and plays it', async (t) => {
    const folder = temporaryFolder();
    execFileSync('tar', ['-xzf', archive], { cwd: folder });
    const unpacked = join(folder, `tickroom-${SDK.version}-${PLATFORM}`);
    assert.ok(existsSync(join(unpacked, 'LICENSE-MIT')));
    await makeAndPlay(t, unpacked);
  });

  test('npx makes a game, and a clone of that installs, has types and plays', async (t) => {
    const user = newShell();
    user.env.npm_config_cache = temporaryFolder();
    const printed = user.run(`npx --offline --yes --package ${tarball} tickroom new made`);
    assert.match(printed, /cd made\n +npm install\n +npm run dev\n/);
    user.run(TSC, 'made');
    const read = (file) => readFileSync(join(user.home, file), 'utf8');
    assert.equal(JSON.parse(read('made/package.json')).dependencies.tickroom, SDK.version);
    assert.match(read('made/AGENTS.md'), /npx tickroom check[^]*node_modules\/tickroom\/docs/);

    user.clone('made', 'clone');
    assert.ok(!existsSync(join(user.home, 'clone/.tickroom')));
    user.env.npm_config_cache = shell.run('npm config get cache').trim();
    // The tarball stands in for the registry's package.
    user.run(`npm install ${tarball} && npm run typecheck && npm test`, 'clone');
    assert.match(read('clone/node_modules/tickroom/docs/rules.md'), /defineGame/);
    await playTogether(t, await user.start(t, 'npm run dev -- --listen 0', 'clone'));

    edit(
      join(user.home, 'clone'),
      'rules.ts',
      'roundStart(world) {',
      'roundStart(world) { [].pop().x;',
    );
    const report = user.run('npx tickroom check --headless --json || true', 'clone');
    const [{ reproduce }] = JSON.parse(report).games[0].problems;
    assert.match(user.run(`${reproduce} 2>&1 || true`, 'clone'), /rules\.ts:\d+/);
  });

  test('every entry of the package loads in Node, with types', () => checkEntries(shell, '.'));

  test('every template that it makes passes tsc', () => checkTemplates(shell, launcher));

  test('the launcher passes on exit codes and signals', async () => {
    assert.throws(() => shell.run(`${launcher} no-such-command`), { status: 2 });
    for (const [signal, ending] of [
      ['SIGTERM', [0, null]],
      ['SIGINT', [0, null]],
      ['SIGHUP', [null, 'SIGHUP']],
    ]) {
      const args = ['serve', WALKER, '--listen', '0', '--data', temporaryFolder()];
      const server = await run(args, launcher, { env: shell.env });
      await server.printed(/listening on/);
      assert.deepEqual(await server.stop(signal), ending);
    }
  });

  test("binaryPath is TICKROOM_BIN, else the package's own", () => {
    const print = `import('./node_modules/tickroom/js/testing/binary.js').then((it) => console.log(it.binaryPath()))`;
    assert.ok(shell.run(`node --eval "${print}"`).endsWith(`@tickroom/${PLATFORM}/tickroom\n`));
    assert.equal(shell.run(`TICKROOM_BIN=mine node --eval "${print}"`), 'mine\n');
  });
});

test("a release's packages install apart, and one without its binary says so", () => {
  // Small stand-ins, since the real binary takes long to compress.
  const binaries = temporaryFolder();
  for (const file of [`${PLATFORM}/tickroom`, 'win32-x64/tickroom.exe']) {
    mkdirSync(dirname(join(binaries, file)));
    writeFileSync(join(binaries, file), `#!/bin/sh\nexec '${BINARY}' "$@"\n`);
  }
  const [, zip, sums, own, , main] = pack('--binaries', binaries);
  assert.ok(readFileSync(zip).includes(`tickroom-${SDK.version}-windows-x64/tickroom.exe`));
  const shell = newShell();
  assert.equal(shell.run(`cd ${dirname(sums)} && shasum -c SHA256SUMS`).match(/: OK/g).length, 2);

  shell.env.npm_config_cache = temporaryFolder();
  shell.run(`echo {} > package.json && npm install --offline ${main}`);
  const version = () => shell.run('npx --no -- tickroom --version');
  assert.throws(version, new RegExp(`@tickroom/${PLATFORM}, which is not installed`));
  shell.run(`npm install --offline ${own}`);
  assert.equal(version(), `tickroom ${SDK.version}\n`);
});

test("every template passes tsc with only the game's copy of the package", () => {
  checkTemplates(newShell(), BINARY);
});

test('a clone of a game has its copy of the package, which npm installs for Node', () => {
  const shell = newShell(dirname(BINARY));
  shell.run('tickroom new made --template blank');
  shell.clone('made', 'clone');
  shell.run(`${TSC} && tickroom build && npm install && npm run typecheck && npm test`, 'clone');
  checkEntries(shell, 'clone');
});

/** Libraries such as three.js are the checkout's, and `tickroom` is not installed in the game. */
function checkTemplates(shell, program) {
  for (const template of readdirSync(join(ROOT, 'examples'))) {
    shell.run(`${program} new ${template} --template ${template}`);
    const { dependencies, devDependencies } = JSON.parse(shell.run('cat package.json', template));
    const types = Object.keys(devDependencies).filter((name) => name.startsWith('@types/'));
    for (const name of [...Object.keys(dependencies), ...types].filter((it) => it !== 'tickroom')) {
      const link = join(shell.home, template, 'node_modules', name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(ROOT, 'node_modules', name), link);
    }
    shell.run(TSC, template);
    assert.doesNotMatch(shell.run('cat README.md AGENTS.md', template), /^\?|\{\w+\}/m);
  }
}
