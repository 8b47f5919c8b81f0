// The words around the wells: the figures, the menu with the results, and passing remarks.

import { element, everyFrame, isUnderWay, setText, type BlocksRoom } from './page';
import { SNAKE } from './pieces';
import { numeral, say } from './words';

const modes = [...element('modes').querySelectorAll('button')];

export function startPanels(room: BlocksRoom): void {
  const link = element<HTMLInputElement>('invite-link');
  // An exported game has the SDK's own button.
  element('invite').hidden = room.link !== null;
  link.value = room.invitation;
  link.addEventListener('focus', () => link.select());

  // A refusal only means that someone else was quicker.
  for (const button of modes) {
    const mode = button.value as BlocksRoom['shared']['mode'];
    button.addEventListener('click', () => room.command('choose', { mode }).catch(console.warn));
  }
  for (const name of ['start', 'end'] as const) {
    element(name).addEventListener('click', () => room.command(name).catch(console.warn));
  }

  room.on('locked', ({ confirms, rows, spin, combo, backToBack, points }) => {
    if (confirms || points === 0) return;
    const remarks = [
      backToBack && say('backToBack'),
      spin === 'none' ? rows.length >= 4 && say('four') : say(spin),
      combo > 1 && say('combo', { count: combo - 1 }),
      `+${numeral(points)}`,
    ];
    element('remark').textContent = remarks.filter(Boolean).join('\n');
    element('remark').animate({ opacity: [1, 1, 0], translate: ['0 0', '0 -1em'] }, 1400);
  });

  everyFrame(() => {
    showPlay(room);
    showMenu(room);
  });
}

function noteFor({ me, round }: BlocksRoom): string {
  if (round.phase === 'countdown') return String(Math.ceil(round.secondsLeft || 1));
  if (round.phase !== 'live') return '';
  if (me?.state === 'out') return say('out');
  return me?.state === 'playing' && me.piece.shape === SNAKE ? say('snake') : '';
}

function showPlay(room: BlocksRoom): void {
  const { me } = room;
  const isPlaying = me?.state === 'playing';
  document.body.classList.toggle('watching', !me);
  element('waiting').hidden = Boolean(me) || room.seat === null;
  element('pause').hidden = !isPlaying || !me.mayPause;
  element('paused').hidden = !isPlaying || !me.paused;
  element<HTMLFieldSetElement>('reopening').disabled = isPlaying;
  element('note').className = room.round.phase;
  setText(element('note'), noteFor(room));
  if (!me) return;
  for (const key of ['score', 'lines', 'level'] as const) setText(element(key), numeral(me[key]));
  const progress = me.mode === 'last' ? 0 : Math.min(1, me.score / room.tune.goal);
  element('progress').style.scale = `${progress} 1`;
}

function showMenu(room: BlocksRoom): void {
  element('menu').hidden = isUnderWay(room) || room.seat === null;
  if (element('menu').hidden) return;
  const { mode } = room.shared;
  for (const button of modes) button.ariaPressed = String(button.value === mode);
  setText(element('rule'), say(`${mode}Rule`, { goal: numeral(room.tune.goal) }));

  const { results } = room.round;
  const list = element('results');
  const shown = JSON.stringify(results);
  if (list.dataset.shown === shown) return;
  list.dataset.shown = shown;
  list.replaceChildren();
  for (const { seat, place, name, score } of results) {
    const item = list.appendChild(document.createElement('li'));
    item.classList.toggle('mine', seat === room.seat);
    for (const text of [String(place), name, numeral(score)]) {
      item.appendChild(document.createElement('span')).textContent = text;
    }
  }
  list.querySelector('.mine')?.scrollIntoView({ block: 'nearest' });
  const [first, second] = results;
  if (!first) return;
  const title = first.seat === room.seat ? say('youWin') : say('wins', { name: first.name });
  setText(element('title'), second?.place === 1 ? say('tie') : title);
}
