#!/usr/bin/env node
// The npm package's `tickroom` command: runs this machine's binary, and ends as that does.

import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { packagedBinary, platformPackage } from '../js/testing/binary.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

function fail(message) {
  console.error(`tickroom: ${message}`);
  process.exit(1);
}

if (!process.getBuiltinModule) fail(`Node ${process.version} is too old. Use 20.19 or later.`);

// Never the one on PATH, which may be this script.
const binary = process.env.TICKROOM_BIN || packagedBinary();
if (!binary) {
  fail(
    `the binary is in the optional package ${platformPackage()}, which is not installed.\n` +
      'Install again without --omit=optional. If this platform has no such package, build the\n' +
      'binary as docs/install.md says, and set TICKROOM_BIN to its path.',
  );
}

// Windows tells every process on the console itself, and there `kill` would give no time to save.
const passOn = (signal) => process.platform === 'win32' || child.kill(signal);
for (const signal of SIGNALS) process.on(signal, passOn);

// The commands that it prints must then start in the same way.
const argv0 = process.env.npm_command ? 'npx tickroom' : binary;
const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit', argv0 });
child.on('error', (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on('exit', (code, signal) => {
  // As a shell reports it, for a signal that Node ignores.
  process.exitCode = code ?? 128 + constants.signals[signal];
  if (!signal) return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
