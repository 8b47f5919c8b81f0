// The audit log.

import { make } from '../../players/ui/dom';
import type { Child } from '../../players/ui/dom';
import { get } from '../api';
import type { Page } from '../page';
import { card, code, link, moment, name, patch, table, tag } from '../ui';

const PAGE = 100;

interface Action {
  readonly id: number;
  readonly at: number;
  readonly actor: string;
  readonly method: string;
  readonly path: string;
  readonly detail: string;
  readonly status: number;
}

export function auditPage(page: Page): Child[] {
  const actions = table<Action>(
    [
      { title: 'When', cell: ({ at }) => moment(at) },
      { title: 'Who', cell: ({ actor }) => actor },
      {
        title: 'What',
        cell: ({ method, path, detail }) => [
          code(`${method} ${path}`),
          make('small', {}, name(detail)),
        ],
        look: 'wide',
      },
      {
        title: 'Outcome',
        cell: ({ status }) =>
          status < 300 ? tag('done', 'good') : tag(`failed: ${status}`, 'bad'),
      },
    ],
    ({ id }) => `${id}`,
    'Nothing has been done yet.',
  );
  const more = make('p', {});
  page.keep(async () => {
    const found = (await get<{ actions: Action[] }>('/audit', Object.fromEntries(page.query)))
      .actions;
    actions.show(found);
    patch(more, found.length === PAGE && link(`#/audit?before=${found[PAGE - 1].id}`, 'Older'));
  });
  return [make('h1', {}, 'Audit log'), card('Every action, newest first', actions.element, more)];
}
