// The ready elements for chat, the roster, votes and asks, which a page fetches when it has one.
//
// It is bundled apart, so all that has state must come through the `Site`.

import type { Site } from '../client/site';
import { showAsks } from './asks';
import { showChat } from './chat';
import type { AnyRoom, Panel } from './panel';
import { showRoster } from './roster';
import { ENGLISH } from './texts';
import { showVotes } from './votes';

const ELEMENTS: Record<string, (panel: Panel) => () => void> = {
  chat: showChat,
  roster: showRoster,
  votes: showVotes,
  asks: showAsks,
};

/** Fills an element with the page's latest room, until the signal says that it has left the page. */
export function show(
  name: string,
  host: HTMLElement,
  life: AbortSignal,
  siteFor: () => Site,
): void {
  let visit = new AbortController();
  let shown: unknown;
  function attach(): void {
    const site = siteFor();
    if (life.aborted || !site.room || site.room === shown) return;
    const room = (shown = site.room) as unknown as AnyRoom;
    visit.abort();
    const { signal } = (visit = new AbortController());
    const draw = ELEMENTS[name]({ host, room, signal, texts: { ...ENGLISH, ...site.texts } });
    signal.addEventListener('abort', room.subscribe(draw));
    draw();
  }
  addEventListener('tickroom-room', attach, { signal: life });
  life.addEventListener('abort', () => visit.abort());
  attach();
}
