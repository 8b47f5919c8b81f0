// `player`, `saves` and `friends` as a view has them: each fetches the real one when first used.

import type { Parts, partsFor } from '../players/index';
import type { Friends, Player, Saves } from '../players/types';
import { RoomError } from './error';
import { siteFor } from './site';

type Methods = Record<string, (...args: unknown[]) => unknown>;

let loading: Promise<{ partsFor: typeof partsFor }> | undefined;

export async function load(): Promise<Parts> {
  loading ??= import('../players/index').catch((cause) => {
    loading = undefined;
    throw new RoomError('unreachable', 'The server cannot be reached.', { cause });
  });
  return (await loading).partsFor(siteFor());
}

/** `calls` give a promise, and `listens` a function that stops listening. */
function standIn<T>(part: keyof Parts, calls: string, listens: string): T {
  const methods: Methods = {};
  for (const name of `${calls} ${listens}`.split(' ')) {
    methods[name] = (...args) => {
      const result = load().then((parts) => (parts[part] as unknown as Methods)[name](...args));
      if (!listens.split(' ').includes(name)) return result;
      return () => void result.then((stop) => (stop as () => void)());
    };
  }
  return methods as T;
}

/** Who is playing: their name, account and records. */
export const player = /* @__PURE__ */ standIn<Player>(
  'player',
  'get rename records canAddPasskey addPasskey signIn passkeys removePasskey sessions revoke signOut export delete keepProgress',
  'subscribe',
);

/** The player's saved data and stats for this game, on every device. */
export const saves = /* @__PURE__ */ standIn<Saves>(
  'saves',
  'get set remove list add max min stats flush conflicts',
  'onConflict onRefused',
);

/** The player's friends in this game. */
export const friends = /* @__PURE__ */ standIn<Friends>(
  'friends',
  'link peek add remove list invite acceptLink show',
  'onInvite showInvites',
);
