// A new user's shell, outside the checkout.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { enter, launch, newDevice, untilBothSeeBodyAlike } from './browser.mjs';
import { ROOT, run, temporaryFolder } from './tickroom.mjs';

export const TSC = join(ROOT, 'node_modules/.bin/tsc');
export const COMMIT_ALL = `git init && git add . &&
  git -c user.name=Ada -c user.email=ada@example.com commit --quiet --no-gpg-sign --message Start`;
export const SDK = JSON.parse(readFileSync(join(ROOT, 'sdk/package.json'), 'utf8'));

/** Nothing in it leads back to the checkout, to Rust or to the test runner. `bin` joins its PATH. */
export function newShell(bin = undefined) {
  const isOurs = (name) => /^(TICKROOM_|NODE_TEST_|npm_(?!config_(registry|cache)$))/.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name)));
  const folders = env.PATH.split(delimiter).filter(
    (it) => !/node_modules|\.cargo|\.rustup/.test(it),
  );
  env.PATH = [bin, ...folders].filter(Boolean).join(delimiter);
  Object.assign(env, { npm_config_audit: 'false', npm_config_prefer_offline: 'true' });
  const home = temporaryFolder();

  return {
    home,
    env,
    /** Returns what `command` printed, or throws all of it. */
    run(command, folder = '.') {
      const options = { cwd: join(home, folder), env, encoding: 'utf8', stdio: 'pipe' };
      try {
        return execFileSync('sh', ['-c', command], options);
      } catch (error) {
        throw Object.assign(error, { message: error.message + error.stdout });
      }
    },
    /** Commits all that git takes of the folder `from`, and clones it. */
    clone(from, to) {
      this.run(`${COMMIT_ALL} && git clone . ../${to}`, from);
    },
    /** Leaves `command` running until the test ends, and waits for the first address that it prints. */
    async start(t, command, folder = '.') {
      const options = { cwd: join(home, folder), env, detached: true };
      const running = await run(['-c', `exec ${command}`], 'sh', options);
      t.after(() => running.stop());
      const [, url] = await running.printed(/(http:\/\/\S+\/)\s/);
      return url;
    },
  };
}

/** One player runs right, and another sees them there. */
export async function playTogether(t, url) {
  const browser = await launch(t);
  const [runner, other] = [
    await enter(await newDevice(browser), url),
    await enter(await newDevice(browser), url),
  ];
  const from = await runner.evaluate(() => tickroom.me.pos.x);
  await runner.keyboard.down('ArrowRight');
  await runner.waitForFunction((x) => tickroom.me.pos.x > x + 1, from);
  await runner.keyboard.up('ArrowRight');
  const seen = await untilBothSeeBodyAlike(runner, other);
  assert.ok(seen.x > from + 0.5);
}

/** Does what `tickroom new` says to, with the `tickroom` in the folder `bin`. */
export async function makeAndPlay(t, bin) {
  const shell = newShell(bin);
  const next = shell.run('tickroom new my-game').trim().split('\n').at(-1);
  shell.run(TSC, 'my-game');
  await playTogether(t, await shell.start(t, `${next} --listen 0`));
}

/** Every entry of the package must load in Node, and be typed, for the project in `folder`. */
export function checkEntries(shell, folder) {
  const entries = Object.keys(SDK.exports).map((key) => key.replace('.', 'tickroom'));
  for (const entry of entries) {
    const count = `console.log(Object.keys(await import('${entry}')).length)`;
    assert.ok(Number(shell.run(`node --input-type=module --eval "${count}"`, folder)) > 0, entry);
  }

  // Node's own resolution is the strictest, and knows nothing of a new game's `paths`.
  const source = [
    ...entries.map((entry, index) => `export * as entry${index} from '${entry}';`),
    "import { vec } from 'tickroom';",
    '// @ts-expect-error',
    'vec.add(1, 2);',
  ];
  writeFileSync(join(shell.home, folder, 'entries.mts'), source.join('\n'));
  shell.run(`${TSC} --ignoreConfig --strict --noEmit --module nodenext entries.mts`, folder);
  rmSync(join(shell.home, folder, 'entries.mts'));
}
