// What a page of the console is given, and the addresses of the others.

import { withQuery } from './api';
import type { Query } from './api';
import type { Game } from './types';

export interface Page {
  readonly query: URLSearchParams;
  /** Runs `load` now and after each action, and with `everyMs` that often while the page is seen. */
  keep(load: () => Promise<void>, everyMs?: number): void;
  /** Runs an action, then reloads the page's data. A text that it returns is shown for a while. */
  act(action: () => Promise<string | false>): Promise<void>;
}

export interface GamePage extends Page {
  readonly game: Game;
  /** Where the game's calls start. */
  readonly api: string;
}

export const LIVE_MS = 1000;

export function addressOf({ game }: Game, section: string, query?: Query): string {
  return withQuery(`#/game/${encodeURIComponent(game)}/${section}`, query);
}

/** Where players find the game, as far as can be told from here. */
export function siteOf({ host, port, path, secure, url }: Game, query?: Query): string {
  const name = host ?? location.hostname;
  // Behind a proxy that ends TLS, the server's own port is not the one that browsers use.
  const isProxied = location.protocol === 'https:' && !secure;
  const origin = isProxied ? `https://${name}` : `${secure ? 'https' : 'http'}://${name}:${port}`;
  return withQuery(url ?? origin + path, query);
}
