// `tickroom/testing`: unit tests of a game's rules, under Vitest or `node --test`.

import type { AnyGame } from '../author/declarations';
import { mismatch } from '../runtime/values';
import { Remote } from './remote';
import { OpenTestRoom } from './room';
import type { TestOptions, TestRoom } from './types';

export type { TestEffect, TestOptions, TestPlayer, TestRoom } from './types';

declare const process: {
  getBuiltinModule(id: 'node:url'): { fileURLToPath(url: string | URL): string };
  getBuiltinModule(id: 'node:path'): { resolve(path: string): string };
};

/** Builds the game as a server does, and opens a room of it that has run its first tick. */
export function openTestRoom<G extends AnyGame>(options: TestOptions = {}): TestRoom<G> {
  const { folder = '.', seed = 1, bots = true, ...strays } = options;
  for (const key in strays) throw mismatch('openTestRoom', 'folder, seed and bots', key);
  if (!Number.isSafeInteger(seed) || seed < 0) throw mismatch('seed', 'a whole number', seed);
  const isUrl = String(folder).startsWith('file:');
  const path = isUrl ? process.getBuiltinModule('node:url').fileURLToPath(folder) : String(folder);
  const remote = new Remote(
    process.getBuiltinModule('node:path').resolve(path),
    seed,
    Boolean(bots),
  );
  return new OpenTestRoom(remote) as unknown as TestRoom<G>;
}
