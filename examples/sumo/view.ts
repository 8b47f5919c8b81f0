// Queues for a duel, and plays whichever there is: the bout, or practice until there is one.

import { createPrivate, joinPrivate, matchmake, type Match, type RoomError } from 'tickroom/client';
import { joinRing } from './bout';
import { readControls } from './controls';
import { draw } from './draw';
import { element } from './page';
import { countWins, showMatch } from './panels';
import { practice } from './practice';
import type { Play, Sumo } from './ring';

const OPTIONS = { angles: ['angle'], discrete: ['round', 'sinceDash'] };
const LONGEST_STEP = 0.02;
/** A hidden tab's timers come once a second. */
const LONGEST_CATCH_UP = 1.1;

let match: Match<Sumo>;
let bout = practice;
let steppedTo = performance.now();

function follow(next: Match<Sumo>): void {
  match = next;
  next.on('room', (room, session) => (bout = joinRing(room, session)));
  countWins(next);
}

async function enterLobby(entering: Promise<Match<Sumo>>): Promise<void> {
  element('problem').textContent = '';
  try {
    follow(await entering);
  } catch (error) {
    const { code, message } = error as RoomError;
    // A later click has taken this one's place.
    if (code === 'closed') return;
    element('problem').textContent = message;
    if (match.status === 'closed') follow(matchmake<Sumo>(OPTIONS));
  }
}

element('friend').onclick = () => enterLobby(createPrivate<Sumo>(OPTIONS));
element('join').onsubmit = (event) => {
  event.preventDefault();
  const field = element<HTMLInputElement>('guess');
  field.blur();
  void enterLobby(joinPrivate<Sumo>(field.value, OPTIONS));
};
element('anyone').onclick = () => {
  // Or a reload would follow the invitation again.
  history.replaceState(null, '', location.pathname);
  follow(matchmake<Sumo>(OPTIONS));
};

function advance(): Play {
  const play = match.session ? bout : practice;
  const now = performance.now();
  const seconds = Math.min((now - steppedTo) / 1000, LONGEST_CATCH_UP);
  const steps = Math.ceil(seconds / LONGEST_STEP);
  steppedTo = now;
  for (let done = 0; done < steps; done++) play.step(readControls(), seconds / steps);
  return play;
}

function frame(): void {
  requestAnimationFrame(frame);
  draw(advance().scene());
  showMatch(match);
}

follow(matchmake<Sumo>(OPTIONS));
frame();
// A hidden tab gets no frames, but its wrestler can still be pushed out.
setInterval(() => document.hidden && advance(), 100);
