// The secret that makes this browser the same player from one visit to the next.

import { keyFor, recall, remember } from './tab';

const TOKEN_BYTES = 16;

/** By storage key: the tokens that this page uses. */
const tokens = new Map<string, string>();

/** In base64. One for each game and device or, with `perTab`, for each game and tab. */
export function tokenFor(game: URL, perTab: boolean): string {
  return tokens.get(keyFor(game, 'token')) ?? renewToken(game, perTab);
}

/** Takes the stored token, which another tab may have renewed, or a new one if that is `dead`. */
export function renewToken(game: URL, perTab: boolean, dead?: string): string {
  const key = keyFor(game, 'token');
  const fresh = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(TOKEN_BYTES))));
  const choose = (stored: string | null | undefined): string =>
    [stored, tokens.get(key)].find((one) => one !== dead && isToken(one)) ?? fresh;
  let token: string;
  try {
    if (perTab) {
      token = choose(sessionStorage.getItem(key));
      keepInTab(key);
    } else {
      token = choose(localStorage.getItem(key));
      localStorage.setItem(key, token);
    }
  } catch {
    // With no storage, a guest lasts only through reloads.
    token = choose(recall(key));
    remember(key, token);
  }
  tokens.set(key, token);
  return token;
}

function isToken(stored: string | null | undefined): boolean {
  return /^[A-Za-z0-9+/]{22}==$/.test(stored ?? '');
}

/** A duplicated tab starts with a copy of this one's storage, so it is there only between pages. */
function keepInTab(key: string): void {
  sessionStorage.removeItem(key);
  addEventListener('pagehide', () => sessionStorage.setItem(key, tokens.get(key)!));
  addEventListener('pageshow', () => sessionStorage.removeItem(key));
}
