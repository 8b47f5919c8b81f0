// A replay's controls, over the game's own view. They listen to no key that is not meant for them.

import type { OpenRoom } from '../../client/room';
import { insulate, make, mount } from '../../players/ui/dom';
import type { Playback } from '../types';
import type { Venue } from '../venue';
import { BAR_STYLE } from './style';
import { textsOf } from './texts';
import { isInTheatre, tellTheatre } from './theatre';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const COPIED_MS = 1500;

/** Returns the function that brings it up to date. */
export function showBar(
  venue: Venue,
  room: OpenRoom,
  playback: Playback,
  signal: AbortSignal,
): () => void {
  const texts = textsOf(venue.site);
  const toggle = make('button', {
    className: 'toggle',
    onclick: () => (playback.paused = !playback.paused),
  });
  const slider = make('input', {
    type: 'range',
    max: String(playback.duration),
    step: 'any',
    ariaLabel: texts.position,
    oninput: () => (playback.seconds = slider.valueAsNumber),
  });
  const clock = make('output', { ariaLive: 'off' });
  const speed = make(
    'select',
    { ariaLabel: texts.speed, onchange: () => (playback.speed = Number(speed.value)) },
    ...SPEEDS.map((times) => new Option(`${times}×`, String(times))),
  );
  const follow = make('select', {
    ariaLabel: texts.follow,
    onchange: () => (playback.following = follow.value === '' ? null : Number(follow.value)),
  });
  const copy = make(
    'button',
    { hidden: !playback.link, onclick: () => void copyLink() },
    texts.copyLink,
  );
  const back = make(
    'button',
    { hidden: isInTheatre(), onclick: () => playback.close() },
    texts.back,
  );
  const track = make('div', { className: 'track' }, toggle, slider, clock);
  const bar = make('div', {
    className: 'bar',
    popover: 'manual',
    role: 'group',
    ariaLabel: texts.replay,
  });
  bar.append(track, speed, follow, copy, back);
  insulate(bar);
  const host = mount('tickroom-replay', bar, BAR_STYLE);
  bar.showPopover();
  signal.addEventListener('abort', () => host.remove());

  const escape = ({ key }: KeyboardEvent): void => void (key === 'Escape' && tellTheatre('back'));
  addEventListener('keydown', escape, { signal, capture: true });
  // Someone who has taken the controls is not sent back when it ends.
  let isUntouched = true;
  for (const type of ['pointerdown', 'keydown', 'input']) {
    bar.addEventListener(type, () => {
      isUntouched = false;
      tellTheatre('stay');
    });
  }

  async function copyLink(): Promise<void> {
    try {
      await navigator.clipboard.writeText(playback.link!);
    } catch {
      // A page that is not secure has no clipboard, and a frame may be denied it.
      return void prompt(texts.copyLink, playback.link!);
    }
    copy.textContent = texts.linkCopied;
    setTimeout(() => (copy.textContent = texts.copyLink), COPIED_MS);
  }

  let shown = '';
  return () => {
    const { seconds, duration, paused, following } = playback;
    slider.valueAsNumber = seconds;
    const seats = (room.roster as { index: number; name: string }[]).map(({ index, name }) => [
      name,
      String(index),
    ]);
    const time = `${minutes(seconds)} / ${minutes(duration)}`;
    if (clock.value !== time) clock.value = slider.ariaValueText = time;
    if (isUntouched && seconds === duration && !playback.seeking) {
      isUntouched = false;
      tellTheatre('ended');
    }
    // Changing a list that is open would close it.
    const state = JSON.stringify([paused, playback.speed, following, seats]);
    if (state === shown) return;
    shown = state;
    toggle.classList.toggle('paused', paused);
    toggle.ariaLabel = paused ? texts.playReplay : texts.pauseReplay;
    speed.value = String(playback.speed);
    follow.hidden = seats.length < 2;
    follow.replaceChildren(
      ...[[texts.nobody, ''], ...seats].map(([name, seat]) => new Option(name, seat)),
    );
    follow.value = String(following ?? '');
  };
}

function minutes(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
}
