// The owner's console: signs in, and shows the page that the address names.

import { make } from '../players/ui/dom';
import type { Child } from '../players/ui/dom';
import { call, forget, get, isSignedIn, signIn } from './api';
import { ask } from './dialog';
import { addressOf } from './page';
import type { GamePage, Page } from './page';
import { auditPage } from './pages/audit';
import { boardsPage, replaysPage } from './pages/boards';
import { buildsPage, errorsPage, gamesPage } from './pages/games';
import { passesPage } from './pages/passes';
import { playerPage, playersPage, sanctionsPage } from './pages/players';
import { roomPage } from './pages/room';
import { roomsPage } from './pages/rooms';
import type { Game } from './types';
import { card, code, name } from './ui';

const NEWS_MS = 6000;

/** By name: what makes the page, and its tab. */
const SECTIONS = new Map<string, readonly [(page: GamePage) => Child[], string]>([
  ['rooms', [roomsPage, 'Rooms']],
  ['errors', [errorsPage, 'Errors']],
  ['builds', [buildsPage, 'Builds']],
  ['players', [playersPage, 'Players']],
  ['sanctions', [sanctionsPage, 'Sanctions']],
  ['boards', [boardsPage, 'Boards']],
  ['replays', [replaysPage, 'Replays']],
  ['passes', [passesPage, 'Passes']],
  ['room', [roomPage, 'Rooms']],
  ['player', [playerPage, 'Players']],
]);

const main = document.querySelector('main')!;
const [trouble, news, menu] = ['trouble', 'news', 'server'].map((id) =>
  document.getElementById(id)!,
);
let visit = new AbortController();
let newsTimer = 0;

function pageFor(query: URLSearchParams, signal: AbortSignal): Page {
  const loads: (() => Promise<void>)[] = [];
  const faults = new Map<unknown, string>();
  async function attempt(load: () => Promise<void>): Promise<void> {
    await load().then(
      () => faults.delete(load),
      (error: Error) => faults.set(load, error.message),
    );
    if (!signal.aborted) trouble.textContent = [...faults.values()][0] ?? '';
  }
  return {
    query,
    async keep(load, everyMs) {
      loads.push(load);
      await attempt(load);
      while (everyMs && !signal.aborted) {
        await new Promise((resolve) => setTimeout(resolve, everyMs));
        if (!signal.aborted && !document.hidden) await attempt(load);
      }
    },
    async act(action) {
      const outcome = await action().catch((error: Error) => `That failed. ${error.message}`);
      if (outcome === false) return;
      news.textContent = outcome;
      clearTimeout(newsTimer);
      newsTimer = setTimeout(() => (news.textContent = ''), NEWS_MS);
      if (!signal.aborted) await Promise.all(loads.map(attempt));
    },
  };
}

async function gamePage(page: Page, wanted: string, section: string): Promise<Child[]> {
  const game = (await get<{ games: Game[] }>('/games')).games.find((it) => it.game === wanted);
  const [show, current] = SECTIONS.get(section) ?? [];
  if (!game || !show) throw new Error('There is no such page.');
  const tabs = [...SECTIONS].filter(([key, [, tab]]) => key === tab.toLowerCase());
  const links = tabs.map(([key, [, tab]]) =>
    make('a', { href: addressOf(game, key), ariaCurrent: tab === current ? 'page' : null }, tab),
  );
  const api = `/games/${encodeURIComponent(game.game)}`;
  return [
    make('h1', {}, name(game.game)),
    make('nav', { className: 'tabs', ariaLabel: 'Game' }, ...links),
    ...show({ ...page, game, api }),
  ];
}

function signInPage(): Child[] {
  const how = make(
    'p',
    {},
    'On the server, run ',
    code('tickroom console'),
    ' in the folder that it serves, and open the link that it prints. Each link works once.',
  );
  return [make('h1', {}, 'Sign in'), card('This browser is not signed in', how)];
}

async function route(): Promise<void> {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, secret] = /^#sign-in=(\w+)/.exec(location.hash) ?? [];
  let [content, fault]: [Child[], string] = [[], ''];
  try {
    if (secret) {
      history.replaceState(null, '', '#/');
      // A link that is opened again, in a browser that it has signed in, is no mistake.
      await signIn(secret).catch((error) => isSignedIn() || Promise.reject(error));
    }
    const [, path, query] = /^#?([^?]*)(.*)/.exec(location.hash)!;
    const [, part, game, section = 'rooms'] = path.split('/').map(decodeURIComponent);
    const page = pageFor(new URLSearchParams(query), signal);
    if (!isSignedIn()) content = [];
    else if (part === 'game') content = await gamePage(page, game, section);
    else content = part === 'audit' ? auditPage(page) : gamesPage(page);
  } catch (error) {
    fault = (error as Error).message;
  }
  if (signal.aborted) return;
  [trouble.textContent, menu.hidden] = [fault, !isSignedIn()];
  main.replaceChildren(make('div', {}, ...(isSignedIn() ? content : signInPage())));
  document.title = `${main.querySelector('h1')?.textContent ?? ''} · Tickroom`;
}

document.getElementById('sign-out')!.addEventListener('click', async () => {
  const text = 'Every browser that is signed in to this console will need a new link.';
  if (
    await ask({
      title: 'Sign out everywhere?',
      text,
      button: 'Sign out',
      run: () => call('POST', '/sign-out'),
    })
  )
    forget();
});
addEventListener('hashchange', route);
await route();
