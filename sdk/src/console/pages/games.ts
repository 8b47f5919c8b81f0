// The games of a server, and each one's builds and errors.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { call, get } from '../api';
import { ask } from '../dialog';
import { LIVE_MS, addressOf, siteOf } from '../page';
import type { GamePage, Page } from '../page';
import type { Game, RoomError } from '../types';
import { action, card, code, count, link, moment, outward, patch, table, tag } from '../ui';
import type { Table } from '../ui';

interface Model {
  readonly name: string;
  readonly tokens: number;
  readonly dailyTokens: number;
  readonly cost: number;
  readonly dailyCost: number | null;
  readonly trouble: string | null;
  readonly lastWaste: string | null;
}

interface Node {
  readonly address: string;
  readonly version: string;
  readonly ready: boolean;
  readonly rooms: number;
  readonly players: number;
  readonly busy: number;
}

/** It is hidden on a server by itself. */
function nodesCard(page: Page): HTMLElement {
  const nodes = table<Node>(
    [
      { title: 'Node', cell: ({ address }) => code(address) },
      { title: 'Version', cell: ({ version, ready }) => [version, !ready && tag('not serving')] },
      { title: 'Rooms', cell: ({ rooms }) => count(rooms), look: 'number' },
      { title: 'Players', cell: ({ players }) => count(players), look: 'number' },
      { title: 'Busy', cell: ({ busy }) => `${Math.round(busy * 100)}%`, look: 'number' },
    ],
    ({ address }) => address,
    '',
  );
  const box = make('div', { hidden: true }, card('Nodes', nodes.element));
  page.keep(async () => {
    const found = (await get<{ nodes: Node[] }>('/nodes')).nodes;
    nodes.show(found);
    box.hidden = found.length === 0;
  }, LIVE_MS);
  return box;
}

export function gamesPage(page: Page): Child[] {
  const games = table<Game>(
    [
      { title: 'Game', cell: (game) => link(addressOf(game, 'rooms'), game.game) },
      { title: 'Build', cell: ({ build }) => (build ? code(build) : tag('does not build', 'bad')) },
      { title: 'Rooms', cell: ({ rooms }) => count(rooms), look: 'number' },
      { title: 'Players', cell: ({ players }) => count(players), look: 'number' },
      { title: 'Watchers', cell: ({ watchers }) => count(watchers), look: 'number' },
      { title: '', cell: (game) => outward(siteOf(game), 'Open'), look: 'actions' },
    ],
    ({ game }) => game,
    'No games yet. Send one with tickroom deploy.',
  );
  const brain = make('div', {});
  page.keep(async () => games.show((await get<{ games: Game[] }>('/games')).games), LIVE_MS);
  page.keep(
    async () => patch(brain, describe((await get<{ model: Model | null }>('/model')).model)),
    5 * LIVE_MS,
  );
  return [
    make('h1', {}, 'Games'),
    card('Being served', games.element),
    card('The built-in brain', brain),
    nodesCard(page),
  ];
}

function describe(model: Model | null): Child[] {
  if (!model)
    return [
      make(
        'p',
        { className: 'hint' },
        'No model is set, so games use their floors. Start the server with ',
        code('--ai-model'),
        ' to set one.',
      ),
    ];
  const cap = model.dailyCost === null ? '' : ` of ${model.dailyCost.toFixed(2)}`;
  const cost = model.cost > 0 || cap ? `, at a cost of ${model.cost.toFixed(2)}${cap}` : '';
  return [
    make(
      'p',
      {},
      code(model.name),
      ` has used ${count(model.tokens)} of today's ${count(model.dailyTokens)} tokens${cost}.`,
    ),
    model.lastWaste &&
      make('p', { className: 'hint' }, `The last reply that was of no use: ${model.lastWaste}`),
    model.trouble && make('p', { className: 'fault' }, `It is not being asked: ${model.trouble}`),
  ];
}

export function buildsPage(page: GamePage): Child[] {
  const rollBack = (build: string): Promise<string | false> =>
    ask({
      title: `Roll back to ${build}?`,
      text: 'Matches go on under that build. One that cannot open under it is put back to before the deploy, which undoes the play since.',
      button: 'Roll back',
      isDangerous: true,
      run: async () =>
        `Now serving ${(await call<{ build: string }>('POST', `${page.api}/rollback`)).build}.`,
    });
  const builds = table<[number, string]>(
    [
      { title: 'Build', cell: ([, build]) => code(build) },
      { title: 'Status', cell: ([at]) => (at === 0 ? tag('active', 'good') : `${at} back`) },
      {
        title: '',
        cell: ([at, build]) => at === 1 && action(page, 'Roll back', () => rollBack(build)),
        look: 'actions',
      },
    ],
    String,
    'No build is stored. Under tickroom dev none is.',
  );
  page.keep(
    async () =>
      builds.show([...(await get<{ builds: string[] }>(`${page.api}/builds`)).builds.entries()]),
    2 * LIVE_MS,
  );
  return [card('The last ten builds', builds.element)];
}

export function errorTable({ game }: GamePage, showsRoom: boolean): Table<RoomError> {
  const about = ({ room, count: times, at }: RoomError): Child[] => [
    showsRoom && link(addressOf(game, 'room', { name: room }), room),
    make('small', {}, `${count(times)} ${times === 1 ? 'time' : 'times'}, last at ${moment(at)}`),
  ];
  const cell = (error: RoomError): Child[] => [
    ...about(error),
    make('pre', { className: 'error' }, error.text),
  ];
  return table<RoomError>(
    [{ title: '', cell }],
    ({ room, handler }) => `${handler} ${room}`,
    'No errors.',
  );
}

export function errorsPage(page: GamePage): Child[] {
  const errors = errorTable(page, true);
  page.keep(
    async () => errors.show((await get<{ errors: RoomError[] }>(`${page.api}/errors`)).errors),
    2 * LIVE_MS,
  );
  return [card('Errors since the server started', errors.element)];
}
