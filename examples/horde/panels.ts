// Everything over the field: the wave, the team, what is ready, the results and the invitation.

import { element, seatColor, type HordeRoom } from './page';

interface Row {
  seat: number;
  name: string;
  score: number;
  /** A word such as "bot". */
  note: string;
}

export function startPanels(room: HordeRoom): void {
  const link = element<HTMLInputElement>('invite-link');
  link.value = room.invitation;
  link.addEventListener('focus', () => link.select());
  link.addEventListener('click', () => room.link?.showInvite());

  document.body.dataset.role = room.seat === null ? 'watching' : 'playing';
  let shownTick = -1;
  room.subscribe(() => {
    if (room.tick !== shownTick) update(room);
    shownTick = room.tick;
  });
  update(room);
}

function update(room: HordeRoom): void {
  const { me, shared, tune, round } = room;
  const secondsTo = (tick: number) => Math.max(0, tick - room.tick) / room.tickRate;
  const wait = Math.ceil(secondsTo(shared.nextWave));
  setText('wave', shared.wave > 0 ? `Wave ${shared.wave}` : 'Get ready');
  setText('count', `${room.all('mob').length} mobs`);

  const omen = shared.plan.mix === 'mixed' ? '' : `: ${shared.plan.mix}!`;
  let notice = wait <= 3 ? `Wave ${shared.wave + 1} in ${Math.max(1, wait)}${omen}` : '';
  if (room.all('fallen').length > 0) notice = 'Stand by a fallen friend to revive them';
  if (me?.kind === 'fallen') notice = 'You are down. A friend can revive you';
  setText('notice', round.phase === 'live' ? notice : '');

  const hero = me?.kind === 'hero' ? me : undefined;
  setCharge('blast', hero ? 1 - secondsTo(hero.blastReady) / tune.blastSeconds : 0);
  setCharge('build', hero ? 1 - secondsTo(hero.buildReady) / tune.buildSeconds : 0);

  const team = room.roster.map(({ index, name, score, driver, away, body }) => {
    const note = away ? 'away' : { person: '', bot: 'bot', ai: 'AI' }[driver];
    return { seat: index, name, score, note: room.get(body)?.kind === 'fallen' ? 'down' : note };
  });
  setRows('team', team);

  element('results').hidden = round.phase !== 'over';
  if (round.phase !== 'over') return;
  setText('outcome', `Overrun in wave ${shared.wave}`);
  setRows(
    'places',
    round.results.map((result) => ({ ...result, note: '' })),
  );
  setText('next', `Another try in ${Math.ceil(round.secondsLeft ?? 0)}`);
}

function setCharge(id: string, charge: number): void {
  element(id).style.setProperty('--charge', `${charge}turn`);
  element(id).classList.toggle('ready', charge >= 1);
}

// `update` runs on every tick, so these two touch the page only when they must.

function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function setRows(id: string, rows: Row[]): void {
  const list = element(id);
  const shown = JSON.stringify(rows);
  if (list.dataset.shown === shown) return;
  list.dataset.shown = shown;
  list.replaceChildren(...rows.map(makeRow));
}

function makeRow(row: Row): HTMLElement {
  const item = document.createElement('li');
  item.style.setProperty('--seat', seatColor(row.seat));
  for (const part of ['name', 'note', 'score'] as const) {
    const span = item.appendChild(document.createElement('span'));
    span.className = part;
    span.textContent = String(row[part]);
  }
  return item;
}
