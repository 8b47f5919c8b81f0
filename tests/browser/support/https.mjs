// Sites on HTTPS: a certificate that the test's browser trusts, and nginx as the manual sets it up.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { ROOT, run, temporaryFolder } from './tickroom.mjs';

const NGINX = existsSync('/usr/sbin/nginx') ? '/usr/sbin/nginx' : 'nginx';

/** For `localhost`. With `flags` a browser takes it for valid, as passkeys need. */
export function makeCertificate() {
  const folder = temporaryFolder();
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem
    -subj /CN=localhost -addext subjectAltName=DNS:localhost`;
  execFileSync('openssl', request.split(/\s+/), { cwd: folder, stdio: 'pipe' });
  const { publicKey } = new X509Certificate(readFileSync(join(folder, 'fullchain.pem')));
  const hash = createHash('sha256').update(publicKey.export({ type: 'spki', format: 'der' }));
  return { folder, flags: [`--ignore-certificate-errors-spki-list=${hash.digest('base64')}`] };
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** The first block in `language` under a heading of the manual, with each of `changes` made. */
export function fromManual(heading, language, changes) {
  const section = readFileSync(join(ROOT, 'docs/production.md'), 'utf8').split(`## ${heading}`)[1];
  let block = section.split(`\`\`\`${language}\n`)[1].split('```')[0];
  for (const [from, to] of Object.entries(changes)) {
    assert.ok(block.includes(from), `the manual no longer has ${from}`);
    block = block.replaceAll(from, to);
  }
  return block;
}

export async function startNginx(t, site) {
  const folder = temporaryFolder();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  const config = `daemon off; master_process off; pid pid; error_log stderr notice; events {}
    http { access_log off; ${temporary.map((it) => `${it}_temp_path .;`).join(' ')} ${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), config);
  const nginx = await run(['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], NGINX);
  t.after(() => nginx.stop());
  // It says this once its sockets are open.
  await nginx.printed(/getrlimit|using the/);
}
