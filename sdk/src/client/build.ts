// Fetching a game's build from its server, and finding out whether it is still the current one.

import { RoomError } from './error';
import { fromHex, startEngine } from './wasm';
import type { Engine, GameModule } from './wasm';

/** How long a request may hold up a reload. */
const PATIENCE_MS = 3000;

/** The folder that a game's page is in, whether the address names the page or the folder. */
export function folderOf(page: URL): URL {
  const namesFolder = !/(\/|\.html?)$/.test(page.pathname);
  return new URL(namesFolder ? `${page.pathname}/` : '.', page);
}

/** Where a file is cached for good, if the page's import map says. A bundler may leave no `resolve`. */
export function hashed(href: string): string {
  return import.meta.resolve?.(href) ?? href;
}

const modules = new Map<string, WebAssembly.Module>();

/** Once for each page, as its scripts are, however many rooms it opens. */
export async function compile({ href }: URL): Promise<WebAssembly.Module> {
  // Not as a stream, for which a static host would have to know Wasm's type.
  const module =
    modules.get(href) ??
    (await WebAssembly.compile(await (await fetch(hashed(href))).arrayBuffer()));
  modules.set(href, module);
  return module;
}

export function importFrom<T>(folder: URL, file: string): Promise<T> {
  return import(
    /* @vite-ignore */ /* webpackIgnore: true */ new URL(`_tickroom/${file}`, folder).href
  );
}

export async function download(folder: URL): Promise<{ game: GameModule; engine: Engine }> {
  try {
    const [game, module] = await Promise.all([
      importFrom<GameModule>(folder, 'game.js'),
      compile(new URL('_tickroom/replica.wasm', folder)),
    ]);
    return { game, engine: await startEngine(module, game) };
  } catch (cause) {
    const message = `No game could be loaded from ${folder.href}. Is its server running, and does it allow this origin?`;
    throw new RoomError('unreachable', message, { cause });
  }
}

/** Whether the server has another build by now. False if it does not say. */
export async function isOutdated(folder: URL, game: GameModule): Promise<boolean> {
  try {
    const response = await fetchAfresh(new URL('_tickroom/manifest.bin', folder));
    const manifest = new Uint8Array(await response.arrayBuffer());
    return response.ok && fromHex(game.build).some((byte, at) => byte !== manifest[at]);
  } catch {
    return false;
  }
}

/**
 * Has the browser check its copies of the game's code. A reload checks only the page itself, so
 * scripts that a proxy has marked as cacheable would otherwise come back as they were.
 */
export async function refreshCache(folder: URL): Promise<void> {
  const isCode = (address: string): boolean =>
    address.startsWith(folder.href) && /\.([cm]?[jt]sx?|css|json|wasm)(\?|$)/.test(address);
  const loaded = performance.getEntriesByType('resource').map((entry) => entry.name);
  const addresses = [...new Set(loaded.filter(isCode))];
  await Promise.allSettled(addresses.map(async (address) => (await fetchAfresh(address)).blob()));
}

function fetchAfresh(address: URL | string): Promise<Response> {
  return fetch(address, { cache: 'no-cache', signal: AbortSignal.timeout(PATIENCE_MS) });
}
