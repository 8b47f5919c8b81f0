// Everything over the canvas: the menu, health and ammunition, the kill feed and the scores.

import { vec3, type Vec3 } from 'tickroom';
import type { ViewEffect } from 'tickroom/client';
import type { game } from './game';
import { WEAPONS } from './gear';
import { element, seatAt, seatColor, type ArenaRoom } from './page';
import { play } from './sounds';
import { camera } from './stage';

const VERBS = { rifle: 'shot', headshot: 'headshot', rocket: 'blew up', fall: 'fell off' };

export function savedName(): string | undefined {
  return localStorage.getItem('name') || undefined;
}

export function startHud(room: ArenaRoom): void {
  const link = element<HTMLInputElement>('invite');
  link.value = room.invitation;
  link.addEventListener('focus', () => link.select());
  link.addEventListener('click', () => room.link?.showInvite());

  const name = element<HTMLInputElement>('name');
  name.value = seatAt(room, room.seat)?.name ?? '';
  // A name is given on joining, so a new one means joining again.
  name.addEventListener('change', () => {
    localStorage.setItem('name', name.value.trim());
    room.leave();
    history.replaceState(null, '', room.invitation);
    location.reload();
  });

  element('weapons').append(
    ...WEAPONS.map(({ name }, slot) => make('li', make('kbd', `${slot + 1}`), name)),
  );
  element('menu').hidden = room.seat === null;
}

export function drawHud(room: ArenaRoom): void {
  const { me, round } = room;
  const seconds = Math.ceil(round.secondsLeft ?? 0);
  const clock = round.phase === 'live' ? seconds : 0;
  setText('timer', `${Math.floor(clock / 60)}:${String(clock % 60).padStart(2, '0')}`);
  document.body.classList.toggle('alive', me !== undefined);
  document.body.classList.toggle('over', round.phase === 'over');
  drawScores(room);

  const winners = round.results.filter((result) => result.place === 1);
  const winner = winners[0]?.seat === room.seat ? 'You win!' : `${winners[0]?.name} wins`;
  setText('winner', winners.length === 1 ? winner : 'A tie!');
  setText('next', `Next round in ${seconds}`);

  const wait = ((seatAt(room, room.seat)?.spawnsAt ?? 0) - room.tick) / room.tickRate;
  setText('respawn', !me && wait > 0 ? `Back in ${Math.ceil(wait)}` : '');
  if (!me) return;

  const { clip, reloadSeconds } = WEAPONS[me.weapon];
  setText('health', `${me.health}`);
  setText('ammo', `${me.ammo[me.weapon]}`);
  setText('clip', `/ ${clip}`);
  const hud = element('hud');
  hud.style.setProperty('--health', `${me.health}%`);
  hud.style.setProperty('--reload', `${reloadSeconds}s`);
  hud.classList.toggle('weak', me.health < 35);
  hud.classList.toggle('reloading', me.reloading);
  for (const [slot, item] of [...element('weapons').children].entries()) {
    item.classList.toggle('held', slot === me.weapon);
  }
}

let shownScores = '';

function drawScores(room: ArenaRoom): void {
  const seats = room.roster.toSorted((a, b) => b.kills - a.kills);
  const scores = JSON.stringify(seats);
  if (scores === shownScores) return;
  shownScores = scores;
  const rows = seats.map(({ index, driver, away, kills, deaths }) => {
    const note = make('small', away ? 'away' : driver === 'bot' ? 'bot' : '');
    const row = make(
      'tr',
      make('th', nameOf(room, index), note),
      make('td', `${kills}`),
      make('td', `${deaths}`),
    );
    row.classList.toggle('mine', index === room.seat);
    return row;
  });
  element('scores').replaceChildren(...rows);
}

export function showHit(kind: 'body' | 'head' | 'kill'): void {
  element('marker').className = kind;
  element('marker').animate(
    { opacity: [1, 1, 0], scale: [1.4, 1, 1] },
    kind === 'kill' ? 600 : 250,
  );
  play(kind);
}

/** Reddens the side of the screen that the harm came from. */
export function showWound(from: Vec3): void {
  const bearing = camera.rotation.y - vec3.heading(vec3.sub(from, camera.position));
  element('wound').style.rotate = `${bearing}rad`;
  element('wound').animate({ opacity: [1, 0] }, 900);
  play('wound');
}

export function showKill(room: ArenaRoom, { by, victim, cause }: ViewEffect<typeof game, 'kill'>) {
  const words = [nameOf(room, by), ` ${VERBS[cause]} `, by === victim ? '' : nameOf(room, victim)];
  const line = element('feed').appendChild(make('li', ...words));
  line.addEventListener('animationend', () => line.remove());

  if (by !== room.seat && victim !== room.seat) return;
  line.className = 'mine';
  if (victim !== room.seat) showHit('kill');
  element('news').replaceChildren(...line.cloneNode(true).childNodes);
  element('news').animate({ opacity: [1, 1, 1, 0] }, 2500);
}

function nameOf(room: ArenaRoom, seat: number): HTMLElement {
  const name = make('b', seatAt(room, seat)?.name ?? 'Someone');
  name.style.setProperty('--seat', seatColor(seat));
  return name;
}

/** `append` makes text of a string, never HTML, so players' names are safe here. */
function make(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}
