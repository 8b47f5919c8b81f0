// `replays`: those that the server keeps.

import type { ReplayInfo, Replays } from './types';
import { showTheatre } from './ui/theatre';
import type { Venue } from './venue';

export interface Stored extends Omit<ReplayInfo, 'link'> {
  /** The folder, below the game's, of the page and the engine that it was made on. */
  readonly edition: string;
  /** Whether that has a page. */
  readonly hosted: boolean;
}

export function describe(venue: Venue, id: string): Promise<Stored> {
  return venue.read(`replays/${encodeURIComponent(id)}`);
}

export async function fetchFile(venue: Venue, id: string): Promise<Uint8Array> {
  try {
    const response = await fetch(new URL(`_tickroom/replays/${id}/file`, venue.site.folder));
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw venue.error('unreachable', 'The replay could not be fetched.', cause);
  }
}

export function makeReplays(venue: Venue): Replays {
  const linked = (stored: Stored): ReplayInfo => ({
    ...stored,
    link: venue.linkTo(stored.id, stored),
  });
  const get = async (id: string): Promise<ReplayInfo> => linked(await describe(venue, id));
  return {
    get,
    async ofRoom(room) {
      const { replays } = await venue.read<{ replays: Stored[] }>(
        `replays?${new URLSearchParams({ room })}`,
      );
      return replays.map(linked);
    },
    async log(id) {
      if ((await get(id)).kind !== 'log')
        throw venue.error('no-replay', 'This replay is not a log.');
      return JSON.parse(new TextDecoder().decode(await fetchFile(venue, id)));
    },
    play: async (replay, caption) =>
      showTheatre(venue, (typeof replay === 'string' ? await get(replay) : replay).link, caption),
  };
}
