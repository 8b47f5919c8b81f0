// The code behind solo runs, replays and boards, which a page fetches when it first needs one.
//
// It is bundled apart, as the players' code is, so all that has state must come through the `Site`.

import type { Site } from '../client/site';
import type { OpenOptions } from '../client/types';
import type { Parts } from '../players/index';
import { makeBoards } from './boards';
import { stage } from './staging';
import type { Staged } from './staging';
import { makeReplays } from './stored';
import type { Boards, Replays } from './types';
import { showBoard } from './ui/board';
import { showSign } from './ui/sign';
import { Venue } from './venue';

export interface Replayer {
  readonly boards: Boards;
  readonly replays: Replays;
  /** Each fills its element, until the signal says that it has left the page. */
  readonly elements: Record<'board' | 'sign', (host: HTMLElement, signal: AbortSignal) => void>;
  stage(options: OpenOptions, replay: string | Uint8Array | null): Promise<Staged>;
}

const made = new WeakMap<Site, Replayer>();

export function replayerFor(site: Site, players: () => Promise<Parts>): Replayer {
  if (!made.has(site)) made.set(site, make(new Venue(site, players)));
  return made.get(site)!;
}

function make(venue: Venue): Replayer {
  const [boards, replays] = [makeBoards(venue), makeReplays(venue)];
  return {
    boards,
    replays,
    elements: {
      board: (host, signal) => showBoard(host, signal, venue, { boards, replays }),
      sign: (host, signal) => showSign(host, signal, venue),
    },
    stage: (options, replay) => stage(venue, options, replay),
  };
}
