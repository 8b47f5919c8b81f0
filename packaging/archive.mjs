// A release archive: one folder with the binary, the docs and the licences.

import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { copyBinary, copyLicences, isWindows, ROOT, THIS_PLATFORM } from './files.mjs';

/** Returns the archive's path. */
export function makeArchive(binary, { version, scratch, out }) {
  const name = `tickroom-${version}-${binary.platform.replace('win32', 'windows')}`;
  const folder = join(scratch, name);
  copyBinary(binary, folder);
  copyLicences(folder);
  for (const file of ['README.md', 'docs']) {
    cpSync(join(ROOT, file), join(folder, file), { recursive: true });
  }
  if (binary.platform.startsWith('linux-')) {
    cpSync(join(ROOT, 'packaging/tickroom.service'), join(folder, 'tickroom.service'));
  }

  const archive = join(out, `${name}.${isWindows(binary.platform) ? 'zip' : 'tar.gz'}`);
  // `zip` would add to an earlier one.
  rmSync(archive, { force: true });
  const [program, ...options] = archiver(binary.platform);
  execFileSync(program, [...options, archive, name], { cwd: scratch });
  return archive;
}

function archiver(platform) {
  if (!isWindows(platform)) return ['tar', '-czf'];
  // Windows has no `zip`, but its own tar writes that format. The one that comes with Git does not.
  if (!isWindows(THIS_PLATFORM)) return ['zip', '-qr'];
  return [join(process.env.SystemRoot, 'System32/tar.exe'), '-acf'];
}
