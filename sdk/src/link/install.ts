// Making an export an app that can be installed, that opens with no network, and that updates.

import { make } from '../players/ui/dom';

/** How long a network may keep a page from starting on the version that it has. */
const CHECK_MS = 700;
/** The same once it has said that there is another, which friends may be on already. */
const UPDATE_MS = 15_000;

export function install(folder: URL): void {
  if (!document.querySelector('link[rel="manifest"]')) {
    const { href } = new URL('manifest.webmanifest', folder);
    document.head.append(make('link', { rel: 'manifest', href }));
  }
  // The worker fetches every file again, which must not hold the game up.
  setTimeout(async () => {
    try {
      await navigator.serviceWorker.register(new URL('tickroom-worker.js', folder));
    } catch {
      // The page is offline, or not secure, or in a frame that may store nothing. It still plays.
    }
  });
}

/** Reloads the page, and so never resolves, if it came from the worker and a newer one is to be had. */
export async function takeUpdate(): Promise<void> {
  const within = (ms: number, work: Promise<unknown>): Promise<unknown> =>
    Promise.race([work, new Promise((resolve) => setTimeout(resolve, ms))]);
  try {
    const workers = navigator.serviceWorker;
    const [former, registration] = [workers.controller, await workers.getRegistration()];
    if (!former || !registration) return;
    const changed = new Promise((resolve) => workers.addEventListener('controllerchange', resolve));
    await within(CHECK_MS, registration.update());
    if (registration.active !== former || registration.installing || registration.waiting) {
      await within(UPDATE_MS, changed);
    }
    if (workers.controller === former) return;
  } catch {
    return;
  }
  location.reload();
  await new Promise(() => {});
}
