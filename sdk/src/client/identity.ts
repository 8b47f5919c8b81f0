// The secret that makes this browser the same guest from one visit to the next.

import { keyFor, recall, remember } from './tab';

const TOKEN_BYTES = 16;

/** By storage key: the tokens that this page has used. */
const tokens = new Map<string, string>();

/** One for each game and device or, with `perTab`, for each game and tab. */
export function tokenFor(game: URL, perTab: boolean): number[] {
  const key = keyFor(game, 'token');
  let token = tokens.get(key);
  if (token === undefined) {
    const fresh = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(TOKEN_BYTES))));
    try {
      token = perTab ? keepInTab(key, fresh) : keepOnDevice(key, fresh);
    } catch {
      // With no storage, a guest lasts only through reloads.
      token = valid(recall(key)) ?? fresh;
      remember(key, token);
    }
    tokens.set(key, token);
  }
  return Array.from(atob(token), (char) => char.charCodeAt(0));
}

function valid(stored: string | null | undefined): string | undefined {
  return stored?.match(/^[A-Za-z0-9+/]{22}==$/)?.[0];
}

function keepOnDevice(key: string, fresh: string): string {
  const token = valid(localStorage.getItem(key)) ?? fresh;
  localStorage.setItem(key, token);
  return token;
}

/** A duplicated tab starts with a copy of this one's storage, so it is there only between pages. */
function keepInTab(key: string, fresh: string): string {
  const token = valid(sessionStorage.getItem(key)) ?? fresh;
  sessionStorage.removeItem(key);
  addEventListener('pagehide', () => sessionStorage.setItem(key, token));
  addEventListener('pageshow', () => sessionStorage.removeItem(key));
  return token;
}
