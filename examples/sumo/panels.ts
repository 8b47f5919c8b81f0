// The words round the ring: the queue, who is wrestling, the clock, the result and the invitation.

import type { Match } from 'tickroom/client';
import { CLOSING_SECONDS } from './bout';
import { element, sideColor } from './page';
import type { Sumo } from './ring';

const VERDICTS = { win: 'You win!', loss: 'You lose', draw: 'A draw', unknown: 'Bout over' };

let streak = 0;

export function countWins(match: Match<Sumo>): void {
  streak = 0;
  match.on('matchEnded', ({ outcome }) => (streak = outcome === 'win' ? streak + 1 : 0));
}

export function showMatch(match: Match<Sumo>): void {
  const { status, session, code, link } = match;
  const seconds = Math.ceil(session?.secondsLeft ?? 0);
  const verdict = session?.result && VERDICTS[session.result.outcome];
  document.body.dataset.status = status;

  write('banner', status === 'countdown' ? `${seconds || 1}` : status === 'over' && verdict);
  write('clock', status === 'playing' ? `${seconds}` : 'vs');
  write('status', describe(match, seconds));
  write('streak', streak > 0 && `★ ${streak} ${streak > 1 ? 'wins in a row' : 'win'}`);
  for (const side of [0, 1]) {
    const player = match.players.find(({ seat }) => seat % 2 === side);
    const isMine = session ? player?.isMe : side === 0;
    write(`side${side}`, isMine ? 'You' : player?.name);
    element(`side${side}`).style.background = sideColor(side);
  }

  element('public').hidden = code !== null;
  element('private').hidden = code === null;
  write('code', code);
  const field = element<HTMLInputElement>('link');
  if (link && field.value !== link) field.value = link;
}

function describe(match: Match<Sumo>, seconds: number): string {
  const { status, session, position, waitingFor, code, opponents } = match;
  if (status === 'closed') return match.error?.message ?? 'Opening a private ring…';
  if (status === 'countdown') return 'Push your rival over the rope.';
  if (status === 'playing') {
    if (opponents[0]?.away) return `${opponents[0].name} has lost their connection.`;
    return seconds > CLOSING_SECONDS ? 'Push your rival over the rope.' : 'The rope is closing in!';
  }
  if (status === 'over') {
    if (session?.result?.forfeit) return 'Your rival has left.';
    if (code) return `A rematch in ${seconds}…`;
    return session?.result?.outcome === 'win' ? 'The ring is yours.' : 'Back to the queue…';
  }
  if (waitingFor === 'room') return 'Stepping into the ring…';
  if (code) return 'Send your friend this code, or the link.';
  if (waitingFor === 'server') return 'Reaching the server…';
  const place = position ? `Number ${position} in the queue. ` : '';
  return `${place}Waiting for a ${streak > 0 ? 'challenger' : 'rival'}: warm up!`;
}

/** Only a change is written, so that a screen reader says it once and a selection lasts. */
function write(id: string, text: string | false | null | undefined): void {
  const target = element(id);
  if (target.textContent !== (text || '')) target.textContent = text || '';
}

element<HTMLInputElement>('link').onfocus = () => element<HTMLInputElement>('link').select();
