// An export's service worker. It answers from one whole version, so no network can hold a page up.
/* global EXPORT */

const { scope } = self.registration;
// Many games may share an origin, and so its caches.
const prefix = `tickroom ${scope} `;
const current = prefix + EXPORT.version;

async function fetchAfresh(path) {
  const address = new URL(path.split('/').map(encodeURIComponent).join('/'), scope);
  const response = await fetch(address, { cache: 'no-cache' });
  if (!response.ok) throw new Error(`${address} could not be fetched`);
  // A host may redirect from index.html, and a navigation refuses a response that was redirected.
  const headers = { 'content-type': response.headers.get('content-type') ?? '' };
  return [keyOf(path), new Response(await response.blob(), { headers })];
}

/** One address for a file, however a page escapes its name. */
function keyOf(path) {
  return `${scope}?${encodeURIComponent(path)}`;
}

async function install() {
  const files = await Promise.all(EXPORT.paths.map(fetchAfresh));
  const cache = await caches.open(current);
  await Promise.all(files.map(([key, response]) => cache.put(key, response)));
  await self.skipWaiting();
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== current);
  await Promise.all(older.map((name) => caches.delete(name)));
}

function pathOf({ url, method }) {
  if (method !== 'GET' || !url.startsWith(scope)) return undefined;
  const path = decodeURIComponent(url.slice(scope.length).split(/[?#]/)[0]);
  return path === '' || path.endsWith('/') ? `${path}index.html` : path;
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));
self.addEventListener('fetch', (event) => {
  const path = pathOf(event.request);
  if (!EXPORT.paths.includes(path)) return;
  const kept = caches.match(keyOf(path), { cacheName: current });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
