// A game's agent passes.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { call, get } from '../api';
import { ask, tell } from '../dialog';
import { siteOf } from '../page';
import type { GamePage } from '../page';
import { action, bar, card, code, moment, name, table } from '../ui';

interface Pass {
  readonly id: number;
  readonly name: string;
  readonly room: string | null;
  readonly lastRoom: string | null;
  readonly at: number;
  readonly until: number | null;
}

export function revoke(page: GamePage, pass: Pick<Pass, 'id' | 'name'>): HTMLElement {
  const run = (): Promise<string> =>
    call('DELETE', `${page.api}/passes/${pass.id}`).then(() => 'The pass is revoked.');
  const text = 'Its agent loses its seat, and cannot come back.';
  return action(
    page,
    'Revoke',
    () =>
      ask({
        title: `Revoke the pass of ${pass.name}?`,
        text,
        button: 'Revoke',
        isDangerous: true,
        run,
      }),
    'risky',
  );
}

async function issue(page: GamePage): Promise<string | false> {
  const issued = await ask({
    title: 'Issue a pass',
    text: 'One outside program can take one seat with it, where players see it labelled AI.',
    fields: {
      name: ["The agent's name", { required: true }],
      room: ['Room, or empty for any'],
      minutes: ['Minutes, or empty for no end', { type: 'number', min: '1' }],
    },
    button: 'Issue',
    run: (values) => call<{ pass: string }>('POST', `${page.api}/passes`, values),
  });
  if (!issued) return false;
  const field = (label: string, value: string): HTMLElement =>
    make(
      'label',
      {},
      label,
      make('input', {
        value,
        readOnly: true,
        onfocus: ({ target }) => (target as HTMLInputElement).select(),
      }),
    );
  const site = siteOf(page.game);
  tell(
    'Copy the pass now',
    make('p', {}, 'It is not stored, and will not be shown again.'),
    field('Pass', issued.pass),
    field('WebSocket', `${site.replace('http', 'ws')}_tickroom/agent`),
    field('MCP server, with the pass as a bearer token', `${site}_tickroom/mcp`),
  );
  return '';
}

export function passesPage(page: GamePage): Child[] {
  const passes = table<Pass>(
    [
      { title: 'Name', cell: (pass) => name(pass.name) },
      { title: 'Id', cell: ({ id }) => code(`${id}`) },
      { title: 'For', cell: ({ room }) => (room === null ? 'Any room' : name(room)) },
      { title: 'Last in', cell: ({ lastRoom }) => name(lastRoom ?? '') },
      { title: 'Issued', cell: ({ at }) => moment(at) },
      { title: 'Until', cell: ({ until }) => moment(until, 'No end') },
      { title: '', cell: (pass) => revoke(page, pass), look: 'actions' },
    ],
    ({ id }) => `${id}`,
    'No passes.',
  );
  page.keep(async () => passes.show((await get<{ passes: Pass[] }>(`${page.api}/passes`)).passes));
  const note =
    !page.game.takesAgents &&
    make(
      'p',
      { className: 'hint' },
      'This build has no seats for an AI, so it refuses every pass.',
    );
  return [
    bar(
      action(page, 'Issue a pass', () => issue(page), 'main'),
      note,
    ),
    card('Agent passes', passes.element),
  ];
}
