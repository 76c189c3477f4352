// The service worker. It answers from the stored copy, unless the server has a newer site. So a
// hotel's login page cannot take the site's place, and a rebuilt site is never hidden.
const PATIENCE_MS = 3000;
const STORED = { cacheName: "doctora-offline", ignoreSearch: true, ignoreVary: true };

// Whether the server has a newer site, as of the last time that a page was opened.
let isRebuilt;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

async function answer(request) {
  const stored = await caches.match(request, STORED);
  // The page reloads a file in order to store it anew.
  if (!stored || (request.cache === "reload" && request.mode === "cors")) return fetch(request);
  // These files are named after their contents, and never change.
  if (/\/(models|data)\/[0-9a-f]+\.\w+$/.test(request.url)) return stored;
  if (request.mode === "navigate" || !isRebuilt) isRebuilt = serverHasNewerSite().catch(() => false);
  return (await isRebuilt) ? fetch(request).catch(() => stored) : stored;
}

async function serverHasNewerSite() {
  const response = await fetch("site.json", { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
  const fresh = await response.json();
  const stored = await (await caches.match("site.json", STORED)).json();
  return fresh.models.length > 0 && JSON.stringify(fresh) !== JSON.stringify(stored);
}
