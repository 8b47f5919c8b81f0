// A PostgreSQL of the benchmark's own, for `tickroom move`.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { run } from '../../tests/browser/support/tickroom.mjs';
import { unique } from './site.mjs';

/** Debian keeps the server's programs off PATH. */
const VERSIONS = '/usr/lib/postgresql';
/** It refuses to run as root. */
const NOBODY = 65534;

function program(name) {
  return existsSync(VERSIONS) ? join(VERSIONS, readdirSync(VERSIONS).at(-1), 'bin', name) : name;
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return String(port);
}

/** Gives a function that makes an empty database, and gives its URL. */
export async function startPostgres(scope) {
  const cwd = mkdtempSync(join(tmpdir(), 'tickroom-postgres-'));
  scope.after(() => rmSync(cwd, { recursive: true }));
  const options = { cwd, ...(process.getuid?.() === 0 && { uid: NOBODY, gid: NOBODY }) };
  if (options.uid) chownSync(cwd, NOBODY, NOBODY);
  const call = (name, args) => promisify(execFile)(program(name), args.split(' '), options);

  await call('initdb', '-D data -U tickroom -A trust -E UTF8 --no-locale --no-sync');
  const port = await freePort();
  const args = ['-D', 'data', '-k', '', '-h', '127.0.0.1', '-p', port];
  const server = await run(args, program('postgres'), options);
  scope.after(() => server.stop('SIGINT'));
  await server.printed(/ready to accept connections/);
  return async () => {
    const name = `moved_${unique()}`;
    await call('createdb', `-h 127.0.0.1 -p ${port} -U tickroom ${name}`);
    return `postgres://tickroom@127.0.0.1:${port}/${name}`;
  };
}
