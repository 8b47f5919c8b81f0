// Playing a replay over the page, and coming back. It is in a frame, since it may need the page and
// the engine of another build, and so the page below stays just as it was.

import { insulate, make, mount } from '../../players/ui/dom';
import type { Venue } from '../venue';
import { THEATRE_STYLE } from './style';
import { textsOf } from './texts';

const FRAME_NAME = 'tickroom-theatre';
/** Long enough to see how it ended. */
const LINGER_MS = 2500;

type Word = 'ended' | 'stay' | 'back';

export function isInTheatre(): boolean {
  return window.name === FRAME_NAME;
}

export function tellTheatre(word: Word): void {
  if (isInTheatre()) parent.postMessage(word, '*');
}

/** Resolves when the viewer is back. */
export function showTheatre(venue: Venue, link: string, caption?: string): Promise<void> {
  if (isInTheatre()) return new Promise(() => location.replace(link));
  const [texts, life] = [textsOf(venue.site), new AbortController()];
  const frame = make('iframe', {
    name: FRAME_NAME,
    title: texts.replay,
    src: link,
    allow: 'clipboard-write; autoplay',
  });
  const back = make(
    'button',
    { autofocus: true, onclick: () => dialog.close() },
    `← ${texts.back}`,
  );
  const dialog = make(
    'dialog',
    { ariaLabel: texts.replay },
    make('header', {}, back, make('h2', {}, caption ?? texts.replay)),
    frame,
  );
  insulate(dialog);
  const host = mount('tickroom-theatre', dialog, THEATRE_STYLE);
  if (document.pointerLockElement) document.exitPointerLock();
  dialog.showModal();
  venue.curtains++;

  // Closing a dialog takes the focus back, even from a page that embeds this one.
  const leave = (): void => (document.hasFocus() ? dialog.close() : life.abort());
  dialog.addEventListener('close', () => life.abort());
  let timer = 0;
  const hear = ({ source, data }: MessageEvent<Word>): void => {
    if (source !== frame.contentWindow) return;
    clearTimeout(timer);
    if (data === 'ended' || data === 'back')
      timer = setTimeout(leave, data === 'back' ? 0 : LINGER_MS);
  };
  addEventListener('message', hear, { signal: life.signal });
  return new Promise((resolve) => {
    life.signal.addEventListener('abort', () => {
      venue.curtains--;
      host.remove();
      resolve();
    });
  });
}
