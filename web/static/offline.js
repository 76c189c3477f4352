// The service worker. Files named after their contents come from the stored copy; the others from
// the network while it answers, so that a rebuilt site is never hidden behind an old one.
const PATIENCE_MS = 3000;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

async function answer(request) {
  const stored = await caches.match(request, { cacheName: "doctora-offline", ignoreSearch: true, ignoreVary: true });
  if (!stored) return fetch(request);
  if (/\/(models|data)\/[0-9a-f]+\.\w+$/.test(request.url)) return stored;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, stored));
  const fresh = fetch(request).then((response) => (response.ok ? response : stored));
  return Promise.race([fresh.catch(() => stored), late]);
}
