// Everything around the arena: the timer, the scores, the results and the invitation.

import { element, seatColor, type CoinsRoom } from './page';

interface Row {
  seat: number;
  name: string;
  score: number;
  /** A place, or a word such as "bot". */
  note: string;
}

export function startPanels(room: CoinsRoom): void {
  const link = element<HTMLInputElement>('invite-link');
  link.value = room.invitation;
  link.addEventListener('focus', () => link.select());
  link.addEventListener('click', () => room.link?.showInvite());
  element<HTMLAnchorElement>('play').href = room.invitation;
  const watch = new URL(room.invitation);
  watch.searchParams.set('watch', '');
  element<HTMLAnchorElement>('watch').href = watch.href;

  document.body.dataset.role = room.seat === null ? 'watching' : 'playing';
  room.subscribe(() => update(room));
  update(room);
}

function update(room: CoinsRoom): void {
  const { phase, number, secondsLeft, results } = room.round;
  const seconds = Math.ceil(secondsLeft ?? 0);
  const clock = phase === 'live' ? seconds : 0;
  setText('round', `Round ${number}`);
  setText('timer', `${Math.floor(clock / 60)}:${String(clock % 60).padStart(2, '0')}`);

  const standings = room.roster.map(({ index, name, score, driver, away }) => {
    const note = driver === 'bot' ? 'bot' : '';
    return { seat: index, name, score, note: away ? 'away' : note };
  });
  setRows(
    'scores',
    standings.toSorted((a, b) => b.score - a.score),
    room.seat,
  );

  element('results').hidden = phase !== 'over';
  if (phase !== 'over') return;
  const winners = results.filter((result) => result.place === 1);
  const winner = winners[0]?.seat === room.seat ? 'You win!' : `${winners[0]?.name} wins`;
  setText('winner', winners.length === 1 ? winner : 'A tie!');
  setRows(
    'places',
    results.map((result) => ({ ...result, note: `${result.place}` })),
    room.seat,
  );
  setText('next', `Next round in ${seconds}`);
}

// `update` runs as often as the room changes, so these two touch the page only when they must.

function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function setRows(id: string, rows: Row[], mySeat: number | null): void {
  const list = element(id);
  const shown = JSON.stringify(rows);
  if (list.dataset.shown === shown) return;
  list.dataset.shown = shown;
  list.replaceChildren(...rows.map((row) => makeRow(row, row.seat === mySeat)));
}

function makeRow(row: Row, mine: boolean): HTMLElement {
  const item = document.createElement('li');
  item.classList.toggle('mine', mine);
  item.style.setProperty('--seat', seatColor(row.seat));
  for (const part of ['name', 'note', 'score'] as const) {
    const span = item.appendChild(document.createElement('span'));
    span.className = part;
    span.textContent = String(row[part]);
  }
  return item;
}
