// Makes what users install out of binaries that are already built. `cargo xtask package` runs this.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { makeArchive } from './archive.mjs';
import { binaryName, copyBinary, THIS_PLATFORM } from './files.mjs';
import { extractSdk, packBundled, packForRegistry } from './npm.mjs';

const USAGE = `Usage: cargo xtask package [--binary FILE | --binaries DIR] [--out DIR]

Makes a release archive, and an npm tarball that works by itself on this platform.

  --binary FILE    Pack this binary, and build none
  --binaries DIR   Make a release: an archive and an npm package for each binary in DIR, such as
                   linux-x64/tickroom or win32-x64/tickroom.exe, and the package that picks one
  --out DIR        Where to write [default: target/package]`;

function packOne(file, scratch, out) {
  const platform = THIS_PLATFORM;
  const binary = { platform, file: copyBinary({ platform, file }, scratch) };
  // Elsewhere, debug information is in files of its own.
  if (process.platform === 'linux') execFileSync('strip', [binary.file]);
  const job = prepare(binary.file, scratch, out);
  return [makeArchive(binary, job), packBundled(binary, job)];
}

function packRelease(folder, scratch, out) {
  const binaries = readdirSync(folder).map((platform) => {
    return { platform, file: join(folder, platform, binaryName(platform)) };
  });
  const own = binaries.find(({ platform }) => platform === THIS_PLATFORM);
  if (!own) throw new Error(`${folder} has no ${THIS_PLATFORM}, whose binary must run here`);
  const job = prepare(copyBinary(own, scratch), scratch, out);
  const archives = binaries.map((binary) => makeArchive(binary, job));
  return [...archives, writeSums(archives, out), ...packForRegistry(binaries, job)];
}

function prepare(program, scratch, out) {
  const sdk = extractSdk(program, scratch);
  const { version } = sdk.manifest;
  // A new game depends on the package of the binary's version.
  const printed = execFileSync(program, ['--version'], { encoding: 'utf8' }).trim();
  if (printed !== `tickroom ${version}`) {
    throw new Error(`the binary is ${printed}, but its sdk/package.json says ${version}`);
  }
  mkdirSync(out, { recursive: true });
  return { sdk, version, scratch, out };
}

/** In the form that `sha256sum --check` reads. */
function writeSums(archives, out) {
  const sum = (file) => createHash('sha256').update(readFileSync(file)).digest('hex');
  const path = join(out, 'SHA256SUMS');
  writeFileSync(path, archives.map((file) => `${sum(file)}  ${basename(file)}\n`).join(''));
  return path;
}

function main() {
  const path = { type: 'string' };
  const options = { binary: path, binaries: path, out: path, help: { type: 'boolean' } };
  const { binary, binaries, out, help } = parseArgs({ options }).values;
  if (help) return console.log(USAGE);
  if (!out || !binary === !binaries) {
    throw new Error('give --out, and either --binary or --binaries');
  }

  const scratch = mkdtempSync(join(tmpdir(), 'tickroom-package-'));
  try {
    const pack = binary ? packOne : packRelease;
    console.log(pack(binary ?? binaries, scratch, resolve(out)).join('\n'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

try {
  main();
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
