// What a tab remembers from one page to the next.
//
// A browser may deny storage, as to a game in another site's frame. The page's entry in the
// history also outlives a reload, but a view's router may own it, so it is only the second choice.

export function recall(key: string): string | undefined {
  try {
    return inHistory(key) ?? sessionStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, text: string): void {
  try {
    if (inHistory(key) === undefined) return sessionStorage.setItem(key, text);
  } catch {
    // Storage is denied or full.
  }
  history.replaceState({ ...history.state, [key]: text }, '');
}

/** The key under which one game keeps `what`. */
export function keyFor(game: URL, what: string): string {
  return `tickroom:${game.host}${game.pathname}:${what}`;
}

/** Whether this page is one that the tab has had before, as after a reload. */
export function isRevisit(): boolean {
  const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return load?.type === 'reload' || load?.type === 'back_forward';
}

function inHistory(key: string): string | undefined {
  return history.state?.[key];
}
