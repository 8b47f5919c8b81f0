// A game's rooms.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { call, get } from '../api';
import { ask } from '../dialog';
import { LIVE_MS, addressOf } from '../page';
import type { GamePage } from '../page';
import type { RoomSummary } from '../types';
import {
  action,
  bar,
  bytes,
  card,
  count,
  link,
  milliseconds,
  patch,
  search,
  table,
  tag,
} from '../ui';

export function status({ status: text, persistent }: RoomSummary): Child[] {
  const look = text === 'running' ? 'good' : text === 'suspended' ? 'bad' : '';
  return [tag(text, look), persistent && tag('persistent')];
}

export function announce(page: GamePage, room?: string): HTMLElement {
  return action(page, room ? 'Announce' : 'Announce to all', () =>
    ask({
      title: room ? 'Announce to this room' : 'Announce to every room',
      fields: { text: ['Message', { required: true, maxLength: 200 }] },
      button: 'Announce',
      async run(values) {
        const told = await call<{ count: number }>('POST', `${page.api}/announce`, {
          ...values,
          room,
        });
        return `Announced in ${count(told.count)} ${told.count === 1 ? 'room' : 'rooms'}.`;
      },
    }),
  );
}

export function roomsPage(page: GamePage): Child[] {
  const { game, query } = page;
  const rooms = table<RoomSummary>(
    [
      { title: 'Room', cell: ({ name }) => link(addressOf(game, 'room', { name }), name) },
      { title: 'Status', cell: status },
      { title: 'Round', cell: ({ round, phase }) => phase && `${round}, ${phase}` },
      { title: 'Players', cell: ({ players }) => count(players), look: 'number' },
      { title: 'Watchers', cell: ({ watchers }) => count(watchers), look: 'number' },
      { title: 'Tick', cell: ({ tickMs }) => milliseconds(tickMs), look: 'number' },
      { title: 'Save', cell: ({ savedBytes }) => bytes(savedBytes), look: 'number' },
    ],
    ({ name }) => name,
    query.get('search')
      ? 'No room has that in its name.'
      : 'No rooms. One opens when somebody joins.',
  );
  const more = make('p', { className: 'hint' });
  page.keep(async () => {
    const found = await get<{ rooms: RoomSummary[]; total: number }>(`${page.api}/rooms`, {
      search: query.get('search'),
    });
    rooms.show(found.rooms);
    patch(
      more,
      found.total > found.rooms.length &&
        `The fullest ${found.rooms.length} of ${count(found.total)}.`,
    );
  }, LIVE_MS);
  const finder = search("A room's name", query.get('search'), (text) =>
    addressOf(game, 'rooms', { search: text }),
  );
  return [bar(finder, announce(page)), card('Rooms', rooms.element, more)];
}
