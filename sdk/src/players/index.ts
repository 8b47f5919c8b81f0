// The code behind `player`, `saves` and `friends`, which a page fetches when it first uses one.
//
// A server bundles this apart from the rest of the client, so a module that both import is there
// twice. Whatever has state or identity, `RoomError` included, must come through the `Site`.

import { hashed } from '../client/build';
import type { Site } from '../client/site';
import { makeFriends } from './friends';
import { Identity } from './identity';
import { makePlayer } from './player';
import { CloudSaves } from './saves';
import type { Friends, Player, Saves } from './types';

export interface Parts {
  readonly player: Player;
  readonly saves: Saves;
  readonly friends: Friends;
  readonly identity: Identity;
}

const made = new WeakMap<Site, Promise<Parts>>();

export function partsFor(site: Site): Promise<Parts> {
  if (!made.has(site)) made.set(site, make(site));
  return made.get(site)!;
}

async function make(site: Site): Promise<Parts> {
  const identity = new Identity(site, await isDev(site));
  const saves = new CloudSaves(identity);
  return { player: makePlayer(identity, saves), saves, friends: makeFriends(identity), identity };
}

/** Under `tickroom dev` each tab is a player. A server that does not answer is taken for `serve`. */
async function isDev(site: Site): Promise<boolean> {
  const script = hashed(new URL('_tickroom/game.js', site.folder).href);
  try {
    // A browser may remember a failed import, which would then fail `openRoom` too.
    if (!site.room) await fetch(script, { method: 'HEAD', signal: AbortSignal.timeout(5000) });
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ script)).dev;
  } catch {
    return false;
  }
}
