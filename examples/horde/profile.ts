// What is the player's own, on any device: their name, record, taste and friends.

import { friends, player, saves } from 'tickroom/client';
import { element, type HordeRoom } from './page';

export function startProfile(room: HordeRoom): void {
  const gore = element<HTMLInputElement>('gore');
  player.subscribe((me) => {
    element('profile').textContent = me.name;
    saves.get<boolean>('gore').then(({ value }) => (gore.checked = value ?? true), console.warn);
  });
  element('profile').addEventListener('click', () => player.keepProgress());
  gore.addEventListener('change', () => saves.set('gore', gore.checked, { version: 'any' }));

  // Only one's own blast is `predicted`.
  room.on('blast', ({ predicted }) => predicted && saves.add('blasts', 1).catch(console.warn));
  element('record').addEventListener('toggle', () => {
    showRecord(room).catch((error) => element('numbers').replaceChildren(error.message));
  });

  element('friends').addEventListener('click', () => friends.show());
  friends.showInvites();
  void friends.acceptLink();
}

async function showRecord(room: HordeRoom): Promise<void> {
  const [{ rounds, best }, { blasts }] = await Promise.all([player.records(), saves.stats()]);
  const seat = room.roster.find(({ index }) => index === room.seat);
  const numbers = {
    'Mobs slain': seat?.slain,
    'Best wave': seat?.bestWave,
    Stands: rounds,
    'Most slain in one': best,
    Blasts: blasts,
  };
  element('numbers').replaceChildren(
    ...Object.entries(numbers).flatMap(([name, number]) => [
      Object.assign(document.createElement('dt'), { textContent: name }),
      Object.assign(document.createElement('dd'), { textContent: number ?? 0 }),
    ]),
  );
}
