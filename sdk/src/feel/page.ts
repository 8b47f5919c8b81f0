// The page on which `tickroom dev` shows players side by side: which panes there are, and in
// which room. Nothing in this folder is part of a game's own page.

import { Controls } from './controls';
import { find, setText } from './dom';
import { Keyboard } from './keyboard';
import { Pane } from './pane';
import type { Conditions } from './pipe';
import { PLAYERS, loadSettings, newRoomName, saveSettings } from './settings';

const SAMPLE_MS = 100;

const saved = loadSettings();
let { room } = saved;

/** In the order of their players. */
const panes: Pane[] = [];
const keyboard = new Keyboard(panes);
const controls = new Controls(panes, saved.target, settle);

/** The game's page, with any query that this one was given. */
function gameAddress(): URL {
  const address = new URL(`../${location.search}`, location.href);
  address.searchParams.set('room', room);
  return address;
}

function addPane(player: number, conditions: Conditions): Pane {
  const pane: Pane = new Pane(player, conditions, (view) => keyboard.follow(pane, view));
  pane.element.addEventListener('click', () => panes.includes(pane) && keyboard.giveTo(pane));
  find('.remove', pane.element).addEventListener('click', () => {
    panes.splice(panes.indexOf(pane), 1);
    pane.remove();
    settle();
  });
  pane.enter(gameAddress());
  // A frame that is moved loads again, so the others have to stay where they are.
  const place = panes.filter((other) => other.player < player).length;
  find('main').insertBefore(pane.element, panes[place]?.element ?? null);
  panes.splice(place, 0, pane);
  return pane;
}

/** Shows and saves the settings as they are now. */
function settle(): void {
  controls.update();
  find('main').dataset.panes = String(panes.length);
  find<HTMLButtonElement>('#add').disabled = panes.length === PLAYERS.length;
  for (const { element } of panes) find('.remove', element).hidden = panes.length === 1;
  setText(find('#room'), room);
  find<HTMLAnchorElement>('#room').href = gameAddress().href;
  const links = Object.fromEntries(panes.map(({ player, link }) => [player, link.conditions]));
  saveSettings({ room, links, target: controls.target });
}

find('#add').addEventListener('click', () => {
  const free = PLAYERS.find((player) => !panes.some((pane) => pane.player === player))!;
  keyboard.giveTo(addPane(free, panes[0].link.conditions));
  settle();
});

find('#new-room').addEventListener('click', () => {
  room = newRoomName();
  // A `?room=` would lead the next reload back to the old one.
  const here = new URL(location.href);
  here.searchParams.delete('room');
  history.replaceState(null, '', here);
  for (const pane of panes) pane.enter(gameAddress());
  settle();
});

for (const player of PLAYERS) {
  const conditions = saved.links[player];
  if (conditions) addPane(player, conditions);
}
settle();

setInterval(() => panes.forEach((pane) => pane.update()), SAMPLE_MS);
