// One room, live: what it costs, who is in it, and what they say.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { call, get, withQuery } from '../api';
import { chart } from '../chart';
import { ask } from '../dialog';
import { LIVE_MS, addressOf, siteOf } from '../page';
import type { GamePage } from '../page';
import type { Player, RoomDetail, Seat } from '../types';
import {
  action,
  bar,
  bytes,
  card,
  code,
  count,
  link,
  milliseconds,
  name,
  outward,
  patch,
  table,
  tag,
} from '../ui';
import type { Table } from '../ui';
import { errorTable } from './games';
import { inspector } from './inspector';
import { revoke } from './passes';
import { announce, status } from './rooms';
import { marks, sanctions } from './sanctions';

type Row = Seat & { readonly person?: Player };

export function roomPage(page: GamePage): Child[] {
  const room = page.query.get('name') ?? '';
  const charts = [
    chart('Tick time', milliseconds, [
      { label: 'mean', of: (it) => it.tickMs },
      { label: 'worst', of: (it) => it.worstMs },
    ]),
    chart('Players', count, [{ label: 'seated', of: (it) => it.players }]),
    chart('Bytes a second', bytes, [
      { label: 'sent', of: (it) => it.sentBytes },
      { label: 'received', of: (it) => it.receivedBytes },
    ]),
  ];
  const [facts, seats, errors] = [
    make('p', { className: 'facts' }),
    seatTable(page, room),
    errorTable(page, false),
  ];
  const handlers = table<RoomDetail['handlers'][0]>(
    [
      { title: 'Handler', cell: ({ handler }) => code(handler) },
      { title: 'Units a tick', cell: ({ unitsPerTick }) => count(unitsPerTick), look: 'number' },
      {
        title: 'Share',
        cell: ({ share }) => [
          `${Math.round(share * 100)}% `,
          make('progress', { value: Math.round(share * 100), max: 100 }),
        ],
        look: 'number',
      },
    ],
    ({ handler }) => handler,
    'No handler has run of late.',
  );
  const chat = table<RoomDetail['chat'][0]>(
    [
      { title: 'From', cell: (said) => (said.seat === null ? tag('owner') : name(said.name)) },
      {
        title: 'Message',
        cell: ({ text, to }) => [name(text), to !== 'all' && tag(`to ${to}`)],
        look: 'wide',
      },
    ],
    (_, at) => `${at}`,
    'Nothing has been said.',
  );

  page.keep(async () => {
    const detail = await get<RoomDetail>(`${page.api}/room`, { name: room });
    const { tick, round, phase, watchers } = detail.room;
    patch(
      facts,
      status(detail.room),
      tick !== null && ` Round ${round}, ${phase} · tick ${count(tick)} · ${watchers} watching`,
    );
    for (const each of charts) each.show(detail.seconds);
    seats.show(rowsOf(detail));
    handlers.show(detail.handlers);
    errors.show(detail.errors);
    chat.show(detail.chat.toReversed());
  }, LIVE_MS);

  const watch = outward(siteOf(page.game, { room, watch: 1 }), 'Watch');
  return [
    bar(
      make('div', { className: 'grow' }, make('h2', {}, name(room)), facts),
      watch,
      announce(page, room),
      close(page, room),
    ),
    make('div', { className: 'columns' }, ...charts.map(({ element }) => element)),
    card('Seats', seats.element),
    make(
      'div',
      { className: 'columns two' },
      card('Costliest handlers', handlers.element),
      card('Chat, newest first', chat.element),
    ),
    card('Errors', errors.element),
    inspector(page, room),
  ];
}

/** A room that sleeps has only the people who hold its seats. */
function rowsOf({ seats, people }: RoomDetail): Row[] {
  if (seats.length > 0)
    return seats.map((seat) => ({
      ...seat,
      person: people.find(({ player }) => player === seat.player),
    }));
  return people.map((person) => ({
    ...person,
    seat: null,
    driver: 'person',
    away: true,
    pass: null,
    person,
  }));
}

function seatTable(page: GamePage, room: string): Table<Row> {
  const label = (row: Row): Child =>
    row.player
      ? link(addressOf(page.game, 'player', { id: row.player }), row.name)
      : name(row.name);
  const actions = ({ person, pass, name: shown }: Row): Child[] =>
    person
      ? sanctions(page, { ...person, name: shown, room })
      : [pass !== null && revoke(page, { id: pass, name: shown })];
  return table<Row>(
    [
      { title: 'Seat', cell: ({ seat }) => count(seat), look: 'slim' },
      { title: 'Name', cell: label },
      {
        title: 'Status',
        cell: ({ driver, away, person }) => [
          driver !== 'person' && tag(driver === 'ai' ? 'AI' : driver),
          away && tag('away'),
          ...(person ? marks(person) : []),
        ],
      },
      { title: '', cell: actions, look: 'actions' },
    ],
    ({ seat, player, pass, name: shown }) => JSON.stringify([seat, player, pass, shown]),
    'Nobody has a seat.',
  );
}

function close(page: GamePage, room: string): HTMLElement {
  const text =
    'Its players are sent out and its save is deleted, even if the room is persistent. This cannot be undone.';
  async function run(): Promise<string> {
    await call('DELETE', withQuery(`${page.api}/room`, { name: room }));
    location.hash = addressOf(page.game, 'rooms');
    return 'The room is closed.';
  }
  return action(
    page,
    'Close',
    () =>
      ask({ title: 'Close this room?', text, button: 'Close the room', isDangerous: true, run }),
    'risky',
  );
}
