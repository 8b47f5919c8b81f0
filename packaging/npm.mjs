// The npm packages: `tickroom`, which is the SDK and a launcher, and one for each platform's binary.
//
// On the registry those are optional dependencies, so that npm fetches only the one that fits. A
// tarball that must work by itself bundles one. The launcher finds it in the same way in both.

import { execFileSync, execSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyBinary, copyLicences, ROOT } from './files.mjs';

const nameFor = ({ platform }) => `@tickroom/${platform}`;

/** The SDK is what `program` gives a new game, so the two can never differ. */
export function extractSdk(program, scratch) {
  const game = join(scratch, 'game');
  execFileSync(program, ['new', game]);
  const folder = join(game, '.tickroom/sdk');
  return { folder, manifest: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) };
}

/** Returns the path of a tarball that holds `binary`. */
export function packBundled(binary, job) {
  stagePlatform(binary, join(job.sdk.folder, 'node_modules', nameFor(binary)), job);
  return packMain([binary], { bundleDependencies: [nameFor(binary)] }, job);
}

/** Returns the tarballs' paths, in the order to publish them in. */
export function packForRegistry(binaries, job) {
  const platforms = binaries.map((binary) => {
    const folder = join(job.scratch, nameFor(binary));
    stagePlatform(binary, folder, job);
    return pack(folder, join(job.out, 'npm-platforms'));
  });
  return [...platforms, packMain(binaries, {}, job)];
}

function packMain(binaries, extras, { sdk, version, out }) {
  cpSync(join(ROOT, 'sdk/bin'), join(sdk.folder, 'bin'), { recursive: true });
  describe(sdk.folder, {
    ...sdk.manifest,
    bin: { tickroom: 'bin/tickroom.js' },
    optionalDependencies: Object.fromEntries(binaries.map((binary) => [nameFor(binary), version])),
    ...extras,
  });
  return pack(sdk.folder, out);
}

function stagePlatform(binary, folder, { sdk, version }) {
  const [os, cpu] = binary.platform.split('-');
  copyBinary(binary, folder);
  describe(folder, {
    name: nameFor(binary),
    version,
    description: `The binary of the tickroom package, for ${binary.platform}.`,
    license: sdk.manifest.license,
    os: [os],
    cpu: [cpu],
    libc: os === 'linux' ? ['glibc'] : undefined,
    // Yarn would otherwise keep it in a zip, where it cannot be run.
    preferUnplugged: true,
  });
}

function describe(folder, manifest) {
  copyLicences(folder);
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

function pack(folder, out) {
  // Through a shell, since on Windows npm is a batch file.
  const [{ filename }] = JSON.parse(execSync('npm pack --json', { cwd: folder }));
  cpSync(join(folder, filename), join(out, filename));
  return join(out, filename);
}
