// Small things that the soak and the timing of calls both need.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** `files` has the contents by path. */
export function writeFiles(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** Asks `lacking` until it lists nothing, and throws its last list if that never happens. */
export async function untilNone(lacking, everyMs = 100) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let list = await lacking(); list.length > 0; list = await lacking()) {
    if (Date.now() > deadline) throw new Error(`after a minute: ${list.slice(0, 10).join('; ')}`);
    await sleep(everyMs);
  }
}
