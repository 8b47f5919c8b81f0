// The commands of the binary. One that goes on running is timed until it is ready.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyGame, run, temporaryFolder } from '../../tests/browser/support/tickroom.mjs';
import { request, Server, tickroom } from '../support/server.mjs';
import { untilNone } from '../support/tools.mjs';
import { writeWorld } from './games.mjs';
import { startPostgres } from './postgres.mjs';

const ANY_PORT = ['--listen', '127.0.0.1:0'];

export async function listCommands() {
  const listed = (await tickroom('--help')).match(/^Commands:\n(.*?)\n\n/ms)[1];
  const names = [...listed.matchAll(/^ {2}(\S+)/gm)].map(([, name]) => name);
  return names.filter((name) => name !== 'help').map((name) => `tickroom ${name}`);
}

const newPath = () => join(temporaryFolder(), 'out');

async function untilListening(...args) {
  const running = await run([...args, ...ANY_PORT]);
  const [url] = await running.printed(/http:\S+(?=\s)/);
  return { ...running, url };
}

export async function timeCommands(site, watch) {
  const { server, world, sizes } = site;
  const time = (name, ...rest) => watch.time(`tickroom ${name}`, ...rest);
  const finish = (_, running) => running.stop();

  await time('new', () => tickroom('new', newPath()));
  await time('build', () => tickroom('build', world));
  await time('check', () => tickroom('check', world, '--headless', '--ticks', '1000'));
  await time('export', () => tickroom('export', world, '--out', newPath()));
  await time('console', () => server.command('console'));
  await time('rendezvous', () => untilListening('rendezvous'), { finish });
  await time('load', () =>
    tickroom(
      'load',
      server.urlOf('lobby'),
      '--players',
      sizes.players / 10,
      '--warmup',
      '0',
      '--seconds',
      '0.1',
    ),
  );

  const file = newPath();
  writeFileSync(file, site.runFile);
  await time('replay', () => tickroom('replay', file, world));
  await time('replay, by id', () => server.command('replay', site.run.replay, world));

  await time('dev', (game) => untilListening('dev', game), {
    prepare: () => copyGame(world),
    finish,
  });
  await timeSave(site, time);
  await timeData(site, time);

  const edition = { points: 1, fields: 0 };
  const change = (key) => () => writeWorld(world, sizes, { ...edition, [key]: ++edition[key] });
  const deploy = (...options) => server.command('deploy', world, ...options);
  await time('deploy, of no change', () => deploy());
  await time('deploy', () => deploy(), { prepare: change('points') });
  await time('deploy, with a migration', () => deploy(), { prepare: change('fields') });
  await time('deploy, a rollback', () => deploy('--rollback'), {
    prepare: () => (change('fields')(), deploy()),
  });
}

/** From a save under `dev` until the new build is served. */
function timeSave({ world }, time) {
  const rulesOf = ({ url }) => request(`${url}_tickroom/rules.js`);
  async function save({ game, running, before }) {
    writeFileSync(join(game, 'logic/warm0.ts'), 'export const warm0 = (heat: number) => heat;');
    await untilNone(async () => (before.equals(await rulesOf(running)) ? ['no rebuild'] : []), 10);
  }
  return time('dev, a save', save, {
    async prepare() {
      const game = copyGame(world);
      const running = await untilListening('dev', game);
      return { game, running, before: await rulesOf(running) };
    },
    finish: ({ running }) => running.stop(),
  });
}

async function timeData({ scope, server }, time) {
  async function backUp() {
    const out = newPath();
    await server.command('backup', '--out', out);
    return out;
  }
  const restored = async () =>
    Object.assign(new Server(scope, server.games), { data: await backUp() });
  await time('backup', backUp);
  await time('serve', (other) => other.start(), {
    prepare: restored,
    finish: (other) => other.stop(),
  });

  let postgres;
  await time('move', (options) => tickroom('move', ...options), {
    async prepare() {
      postgres ??= await startPostgres(scope);
      return ['--data', await backUp(), '--database', await postgres()];
    },
  });
}
