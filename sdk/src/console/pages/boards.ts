// A game's boards and replays.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { call, get, withQuery } from '../api';
import { ask } from '../dialog';
import { addressOf, siteOf } from '../page';
import type { GamePage } from '../page';
import {
  action,
  bar,
  bytes,
  card,
  code,
  count,
  link,
  moment,
  name,
  outward,
  patch,
  table,
  tag,
} from '../ui';
import { playerLink } from './players';

const PAGE = 100;

interface Entry {
  readonly rank: number;
  readonly name: string;
  readonly alias: boolean;
  readonly player: string;
  readonly score: number;
  readonly at: number;
  readonly replay: string;
  readonly seat: number;
}

interface Replay {
  readonly id: string;
  readonly kind: string;
  readonly room: string | null;
  readonly round: number | null;
  readonly player: string | null;
  readonly name: string | null;
  readonly score: number | null;
  readonly seconds: number;
  readonly at: number;
  readonly bytes: number;
  readonly onBoard: boolean;
}

function removal(
  page: GamePage,
  [title, text]: readonly [string, string],
  path: string,
): HTMLElement {
  const run = (): Promise<string> => call('DELETE', path).then(() => 'Removed.');
  return action(
    page,
    'Remove',
    () => ask({ title, text, button: 'Remove', isDangerous: true, run }),
    'risky',
  );
}

export function boardsPage(page: GamePage): Child[] {
  const { game, query } = page;
  const board = query.get('board') ?? game.boards[0];
  if (!board)
    return [card('Boards', make('p', { className: 'hint' }, 'This game declares no boards.'))];
  const [ago, offset] = [Number(query.get('ago')), Number(query.get('offset'))];
  const path = `${page.api}/scores/${encodeURIComponent(board)}`;
  const actions = ({ name: signed, replay, seat }: Entry): Child[] => [
    outward(siteOf(game, { replay, follow: seat }), 'Watch'),
    removal(
      page,
      [`Remove the entry of ${signed}?`, 'It leaves this board for good.'],
      withQuery(path, { replay, seat }),
    ),
  ];
  const entries = table<Entry>(
    [
      { title: 'Rank', cell: ({ rank }) => count(rank), look: 'slim' },
      {
        title: 'Name',
        cell: (entry) => [playerLink(page, entry.player, entry.name), entry.alias && tag('alias')],
      },
      { title: 'Score', cell: ({ score }) => count(score), look: 'number' },
      { title: 'When', cell: ({ at }) => moment(at) },
      { title: '', cell: actions, look: 'actions' },
    ],
    ({ replay, seat }) => `${replay} ${seat}`,
    'No entries.',
  );
  const [about, pages] = [make('p', { className: 'hint' }), bar()];
  page.keep(async () => {
    const found = await get<{ entries: Entry[]; total: number; startsAt: number | null }>(path, {
      limit: PAGE,
      offset,
      ago,
    });
    const to = (text: string, changes: object): HTMLElement =>
      link(addressOf(game, 'boards', { board, ago, ...changes }), text);
    entries.show(found.entries);
    patch(
      about,
      `${count(found.total)} in all${found.startsAt === null ? '' : `, from ${moment(found.startsAt)}`}.`,
    );
    patch(
      pages,
      offset + PAGE < found.total && to('Next page', { offset: offset + PAGE }),
      found.startsAt !== null && to('Earlier period', { ago: ago + 1 }),
      ago > 0 && to('Later period', { ago: ago - 1 }),
    );
  });
  const choices = game.boards.map((each) =>
    make(
      'a',
      {
        href: addressOf(game, 'boards', { board: each }),
        className: 'button',
        ariaCurrent: each === board ? 'true' : null,
      },
      each,
    ),
  );
  return [bar(...choices), card(name(board), about, entries.element, pages)];
}

export function replaysPage(page: GamePage): Child[] {
  const { game, query } = page;
  const about = ({ player, name: signed, score, room, round }: Replay): Child[] =>
    player
      ? [playerLink(page, player, signed!), `, ${count(score)}`]
      : [name(room!), round !== null && `, round ${round}`];
  const actions = ({ id, kind, onBoard }: Replay): Child[] => [
    (kind === 'solo' || kind === 'round') && outward(siteOf(game, { replay: id }), 'Watch'),
    removal(
      page,
      [
        'Remove this replay?',
        onBoard
          ? 'The entries that it proves leave their boards too.'
          : 'Links to it stop working.',
      ],
      `${page.api}/replays/${id}`,
    ),
  ];
  const replays = table<Replay>(
    [
      { title: 'Id', cell: ({ id }) => code(id) },
      {
        title: 'Kind',
        cell: ({ kind, onBoard }) => [
          tag(kind, kind === 'failure' ? 'bad' : ''),
          onBoard && tag('on a board', 'good'),
        ],
      },
      { title: 'Of', cell: about },
      { title: 'Length', cell: ({ seconds }) => `${Math.round(seconds)} s`, look: 'number' },
      { title: 'Size', cell: (replay) => bytes(replay.bytes), look: 'number' },
      { title: 'When', cell: ({ at }) => moment(at) },
      { title: '', cell: actions, look: 'actions' },
    ],
    ({ id, onBoard }) => `${id} ${onBoard}`,
    'No replays are kept.',
  );
  const more = make('p', {});
  page.keep(async () => {
    const found = await get<{ replays: Replay[]; next: string | null }>(
      `${page.api}/replays`,
      Object.fromEntries(query),
    );
    replays.show(found.replays);
    patch(more, found.next && link(addressOf(game, 'replays', { before: found.next }), 'Older'));
  });
  return [card('Replays', replays.element, more)];
}
