// A game's players: finding them, one of them, and those who are kept out.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { call, get } from '../api';
import { ask } from '../dialog';
import { addressOf } from '../page';
import type { GamePage } from '../page';
import type { Player, Sanction } from '../types';
import { action, bar, card, code, link, moment, name, patch, search, table, tag } from '../ui';
import type { Table } from '../ui';
import { lift, marks, sanctions } from './sanctions';

export function playerLink({ game }: GamePage, id: string, text: string): HTMLElement {
  return link(addressOf(game, 'player', { id }), text);
}

function roomLink({ game }: GamePage, room: string | null): Child {
  return room !== null && link(addressOf(game, 'room', { name: room }), room);
}

function playerTable(page: GamePage, none: string): Table<Player> {
  return table<Player>(
    [
      { title: 'Name', cell: (it) => playerLink(page, it.player, it.name) },
      { title: 'Id', cell: ({ player }) => code(player.slice(0, 8)) },
      { title: 'Status', cell: marks },
      { title: 'Room', cell: ({ room }) => roomLink(page, room) },
      { title: '', cell: (it) => sanctions(page, it), look: 'actions' },
    ],
    (it) => `${it.player} ${it.name}`,
    none,
  );
}

function sanctionTable(page: GamePage): Table<Sanction> {
  return table<Sanction>(
    [
      { title: 'Name', cell: (it) => playerLink(page, it.player, it.name) },
      { title: 'From', cell: ({ room }) => roomLink(page, room) || tag('the game', 'bad') },
      { title: 'Until', cell: ({ until }) => moment(until, 'For good') },
      { title: 'Reason', cell: ({ reason }) => name(reason), look: 'wide' },
      {
        title: '',
        cell: ({ player, room }) =>
          room === null
            ? lift(page, player, 'ban', 'Unban')
            : lift(page, player, 'kick', 'Lift kicks'),
        look: 'actions',
      },
    ],
    ({ player, room }) => `${player} ${room ?? ''}`,
    'No kicks or bans.',
  );
}

export function playersPage(page: GamePage): Child[] {
  const { game, query } = page;
  const [players, more] = [
    playerTable(
      page,
      'Nobody was found. A guest who has stored nothing is listed only while seated.',
    ),
    make('p', {}),
  ];
  page.keep(async () => {
    const found = await get<{ players: Player[]; next: string | null }>(
      `${page.api}/players`,
      Object.fromEntries(query),
    );
    players.show(found.players);
    patch(more, found.next && link(addressOf(game, 'players', { after: found.next }), 'Next page'));
  });
  const finder = search('An id, or the start of a name', query.get('search'), (text) =>
    addressOf(game, 'players', { search: text }),
  );
  return [bar(finder), card('Players', players.element, more)];
}

export function sanctionsPage(page: GamePage): Child[] {
  const [barred, muted] = [sanctionTable(page), playerTable(page, 'Nobody is muted.')];
  page.keep(async () =>
    barred.show((await get<{ sanctions: Sanction[] }>(`${page.api}/sanctions`)).sanctions),
  );
  page.keep(async () => muted.show((await get<{ muted: Player[] }>(`${page.api}/muted`)).muted));
  return [card('Kicks and bans', barred.element), card('Muted', muted.element)];
}

export function playerPage(page: GamePage): Child[] {
  const path = `${page.api}/players/${encodeURIComponent(page.query.get('id') ?? '')}`;
  const [top, barred, stored] = [bar(), sanctionTable(page), make('pre', { tabIndex: 0 })];
  const rename = (value: string): Promise<string | false> =>
    ask({
      title: 'Rename',
      fields: { name: ['Name', { value, required: true }] },
      button: 'Rename',
      run: (values) => call('POST', `${path}/name`, `${values.name ?? ''}`).then(() => 'Renamed.'),
    });
  const remove = (shown: string): Promise<string | false> =>
    ask({
      title: `Delete ${shown}?`,
      text: 'Their saves, records, friends, scores and solo replays are deleted. This cannot be undone.',
      button: 'Delete',
      isDangerous: true,
      async run() {
        await call('DELETE', path);
        location.hash = addressOf(page.game, 'players');
        return 'The player is deleted.';
      },
    });
  page.keep(async () => {
    const detail = await get<{ player: Player; sanctions: Sanction[]; stored: object }>(path);
    const { player } = detail;
    const facts = make(
      'p',
      { className: 'facts' },
      ...marks(player),
      ' ',
      code(player.player),
      player.room !== null && ' in ',
      roomLink(page, player.room),
    );
    const title = make('div', { className: 'grow' }, make('h2', {}, name(player.name)), facts);
    patch(
      top,
      title,
      action(page, 'Rename', () => rename(player.name)),
      sanctions(page, player),
      action(page, 'Delete', () => remove(player.name), 'risky'),
    );
    barred.show(detail.sanctions);
    patch(stored, JSON.stringify(detail.stored, null, 2));
  });
  return [top, card('Kicks and bans', barred.element), card('What is stored', stored)];
}
