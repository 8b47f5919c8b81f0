// The secret that makes this browser the same guest from one visit to the next.

const TOKEN_BYTES = 16;

/** By storage key: the tokens that this page has used. */
const tokens = new Map<string, string>();

/** One for each game and device or, with `perTab`, for each game and tab. */
export function tokenFor(game: URL, perTab: boolean): number[] {
  const key = `tickroom:${game.host}${game.pathname}:token`;
  let token = tokens.get(key);
  if (token === undefined) {
    const fresh = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(TOKEN_BYTES))));
    try {
      token = perTab ? keepInTab(key, fresh) : keepOnDevice(key, fresh);
    } catch {
      // A sandboxed frame has no storage. Its guest lasts as long as the page.
      token = fresh;
    }
    tokens.set(key, token);
  }
  return Array.from(atob(token), (char) => char.charCodeAt(0));
}

function stored(storage: Storage, key: string): string | undefined {
  return storage.getItem(key)?.match(/^[A-Za-z0-9+/]{22}==$/)?.[0];
}

function keepOnDevice(key: string, fresh: string): string {
  const token = stored(localStorage, key) ?? fresh;
  localStorage.setItem(key, token);
  return token;
}

/** A duplicated tab starts with a copy of this one's storage, so it is there only between pages. */
function keepInTab(key: string, fresh: string): string {
  const token = stored(sessionStorage, key) ?? fresh;
  sessionStorage.removeItem(key);
  addEventListener('pagehide', () => sessionStorage.setItem(key, token));
  addEventListener('pageshow', () => sessionStorage.removeItem(key));
  return token;
}
