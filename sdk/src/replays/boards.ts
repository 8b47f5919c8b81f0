// `boards`: reading them, and submitting the logs of a game that has its own engine.

import type { BoardEntry, BoardPage, Boards, Ticket } from './types';
import type { Venue } from './venue';

type Sent = BoardEntry & { readonly seat: number };

/** With what only a solo run needs. */
export interface Dealt extends Ticket {
  /** In hex. */
  readonly roomSeed: string;
  readonly hosted: boolean;
}

export async function deal(
  venue: Venue,
  board: string | readonly string[] | undefined,
  build?: string,
): Promise<Dealt> {
  const dealt = await venue.call<Dealt>('ticket', { boards: board && [board].flat(), build });
  venue.isHosted = dealt.hosted;
  return dealt;
}

export function makeBoards(venue: Venue): Boards {
  async function read(
    board: string,
    query: Record<string, number | undefined>,
  ): Promise<BoardPage> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
    const { hosted, entries, me, ...page } = await venue.call<
      BoardPage & { hosted: boolean; entries: Sent[]; me: Sent | null }
    >(`scores/${encodeURIComponent(board)}?${search}`, null);
    venue.isHosted = hosted;
    const linked = (entry: Sent): BoardEntry => ({
      ...entry,
      link: venue.linkTo(entry.replay, entry),
    });
    return { ...page, entries: (entries as Sent[]).map(linked), me: me && linked(me) };
  }

  return {
    top: (board, { limit, offset, ago } = {}) => read(board, { limit, offset, ago }),
    around: (board, { each = 2, ago } = {}) => read(board, { around: each, ago }),
    rank: async (board, { ago } = {}) => (await read(board, { limit: 0, ago })).me,
    ticket: (board) => deal(venue, board),
    async submit(ticket, log, { name, orOwnName, score } = {}) {
      return (await venue.account()).outbox.submit(ticket, { log, name, orOwnName, score });
    },
  };
}
