// Making an export an app that can be installed, and that opens with no network.

import { make } from '../players/ui/dom';

export function install(folder: URL): void {
  if (!document.querySelector('link[rel="manifest"]')) {
    document.head.append(
      make('link', { rel: 'manifest', href: new URL('manifest.webmanifest', folder).href }),
    );
  }
  // The worker fetches every file again, which must not hold the game up.
  setTimeout(async () => {
    try {
      const registration = await navigator.serviceWorker.register(
        new URL('tickroom-worker.js', folder),
      );
      await registration.update();
    } catch {
      // The page is offline, or not secure, or in a frame that may store nothing. It still plays.
    }
  });
}
