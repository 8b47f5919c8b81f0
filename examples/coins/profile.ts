// What is the player's own, on any device: their name, record, colours and friends.

import { friends, player, saves } from 'tickroom/client';
import { element, type CoinsRoom } from './page';

export function startProfile(room: CoinsRoom): void {
  player.subscribe((me) => {
    element('profile').textContent = me.name;
    // Someone who has just signed in may have other colours.
    loadTheme().catch(console.warn);
  });
  element('profile').addEventListener('click', () => player.keepProgress());

  const dusk = element<HTMLInputElement>('dusk');
  // The latest choice is the right one, whatever another device has saved.
  dusk.addEventListener('change', () => {
    void saves.set('theme', dusk.checked ? 'dusk' : 'night', { version: 'any' });
  });

  // Only one's own dash is `predicted`.
  room.on('dash', ({ predicted }) => predicted && saves.add('dashes', 1).catch(console.warn));
  element('record').addEventListener('toggle', () => {
    showRecord().catch((error) => element('numbers').replaceChildren(error.message));
  });

  element('friends').addEventListener('click', () => friends.show());
  friends.showInvites();
  void friends.acceptLink();
}

async function loadTheme(): Promise<void> {
  const { value } = await saves.get('theme');
  element<HTMLInputElement>('dusk').checked = value === 'dusk';
}

/** Records come from the rules, so they are true. A stat is whatever a browser has said. */
async function showRecord(): Promise<void> {
  const [{ rounds, wins, best }, { dashes }] = await Promise.all([player.records(), saves.stats()]);
  const numbers = { Rounds: rounds, Wins: wins, 'Best score': best, Dashes: dashes };
  element('numbers').replaceChildren(
    ...Object.entries(numbers).flatMap(([name, number]) => [
      Object.assign(document.createElement('dt'), { textContent: name }),
      Object.assign(document.createElement('dd'), { textContent: number ?? 0 }),
    ]),
  );
}
