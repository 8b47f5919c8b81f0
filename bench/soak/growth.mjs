// Whether one server process's memory, descriptors and data folder level off. It reads Linux's /proc.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../support/tools.mjs';

/** How much each may gain from the middle third of the samples to the last. The first is a warm-up. */
const ALLOWED = { memory_mb: 4, descriptors: 4, data_mb: 2 };

export function sample({ pid, data }) {
  const [, residentKb] = readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/);
  const sizeOf = (name) => statSync(join(data, name), { throwIfNoEntry: false })?.size ?? 0;
  const bytes = readdirSync(data, { recursive: true }).reduce((sum, name) => sum + sizeOf(name), 0);
  return {
    memory_mb: Math.round(residentKb / 100) / 10,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    data_mb: Math.round(bytes / 1e5) / 10,
  };
}

/** Gives each measure's median in each third of the samples. */
export function judgeGrowth(samples, fault) {
  const third = (index) =>
    samples.slice((index * samples.length) / 3, ((index + 1) * samples.length) / 3);
  const judge = ([name, allowed]) => {
    const medians = [0, 1, 2].map((index) => median(third(index).map((each) => each[name])));
    if (medians[2] - medians[1] > allowed) fault(`${name} goes on growing: ${medians.join(', ')}`);
    return [name, medians];
  };
  return Object.fromEntries(Object.entries(ALLOWED).map(judge));
}
