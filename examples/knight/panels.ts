// Everything around the board: the score, the lives, the result and the leaderboards' tabs.
// `<tickroom-sign>` submits a run and `<tickroom-board>` plays its entries, with no code here.

import { element, isPlaying, type KnightRoom } from './page';

export function startPanels(room: KnightRoom): void {
  element('rewatch').addEventListener('click', () => room.rewatch());
  startTabs();

  function update(): void {
    element('result').hidden = !room.run.settled || Boolean(room.replay);
    showRun(room);
    showStanding(room);
  }
  room.subscribe(update);
  update();

  // The combo runs out with time alone, of which `subscribe` does not tell.
  function frame(): void {
    showCombo(room);
    requestAnimationFrame(frame);
  }
  frame();
}

function showRun(room: KnightRoom): void {
  const { run } = room;
  document.body.classList.toggle('replay', Boolean(room.replay));
  element<HTMLButtonElement>('resign').disabled = !isPlaying(room);
  element('unranked').hidden = run.ranked || run.ended;
  setText('unranked', run.error?.message ?? '');
  setText('final', (run.score ?? 0).toLocaleString());
  element('link').hidden = !run.verdict;
  element<HTMLAnchorElement>('link').href = run.verdict?.link ?? '';
}

function showStanding({ me, shared }: KnightRoom): void {
  if (!me) return;
  setText('score', me.score.toLocaleString());
  element('lives').ariaLabel = `Lives: ${shared.lives}`;
  for (const [index, heart] of [...element('lives').children].entries()) {
    heart.classList.toggle('lost', index >= shared.lives);
  }
}

function showCombo({ me, round, viewTick, tickRate, tune }: KnightRoom): void {
  if (!me) return;
  const secondsLeft = round.phase === 'live' ? Math.max(0, me.comboEnds - viewTick) / tickRate : 0;
  setText('combo', secondsLeft > 0 ? `Combo ×${me.combo}` : 'Combo');
  element('combo').classList.toggle('running', secondsLeft > 0);
  element('combo').style.setProperty('--left', `${(100 * secondsLeft) / tune.comboSeconds}%`);
}

function startTabs(): void {
  const tabs = element('tabs').querySelectorAll('button');
  for (const tab of tabs) {
    tab.addEventListener('click', () => {
      for (const other of tabs) other.ariaPressed = String(other === tab);
      element('leaders').setAttribute('board', tab.value);
    });
  }
}

function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}
