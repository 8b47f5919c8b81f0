// What the archives and the npm packages have in common.

import { chmodSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../', import.meta.url));

/** A platform is named as Node names it, such as `linux-x64` or `win32-x64`. */
export const THIS_PLATFORM = `${process.platform}-${process.arch}`;

export function isWindows(platform) {
  return platform.startsWith('win32-');
}

export function binaryName(platform) {
  return isWindows(platform) ? 'tickroom.exe' : 'tickroom';
}

/** Returns the copy's path. A binary that has been a CI artifact has lost its mode. */
export function copyBinary({ platform, file }, folder) {
  const copy = join(folder, binaryName(platform));
  cpSync(file, copy, { dereference: true });
  chmodSync(copy, 0o755);
  return copy;
}

export function copyLicences(folder) {
  for (const name of ['LICENSE-APACHE', 'LICENSE-MIT'])
    cpSync(join(ROOT, name), join(folder, name));
}
