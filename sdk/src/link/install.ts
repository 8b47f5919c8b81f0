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

/** Reloads the page, and so never resolves, if it came from the worker and `build` is out of date. */
export async function takeUpdate(folder: URL, build: string): Promise<void> {
  try {
    const workers = navigator.serviceWorker;
    const former = workers.controller;
    if (!former) return;
    // A browser takes seconds over its own check.
    const options = { cache: 'no-cache', signal: AbortSignal.timeout(CHECK_MS) } as const;
    const latest = await (await fetch(new URL('_tickroom/build.json', folder), options)).json();
    if (latest.build === build) return;
    await new Promise((resolve, reject) => {
      workers.addEventListener('controllerchange', resolve);
      setTimeout(resolve, workers.controller === former ? UPDATE_MS : 0);
      workers.ready.then((registration) => registration.update()).catch(reject);
    });
    if (workers.controller === former) return;
  } catch {
    return;
  }
  location.reload();
  await new Promise(() => {});
}
