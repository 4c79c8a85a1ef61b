/**
 * The service worker. The server puts RELEASE in front of it: the version, the static files and
 * the shells. Those are all that it ever stores, and it fetches them signed out, so no record can
 * reach its cache. A release is used only once all of it has arrived.
 */
/* global RELEASE */
const CACHE = `deftdeck-${RELEASE.version}`;
const FILES = new Set(RELEASE.files);
const PATIENCE_MS = 4000;
const SESSION = /^\/sessions\/[0-9a-f-]{36}\/$/;
const BOARD = /^\/play\/[0-9a-f-]{36}\/$/;

/** Open pages that are known to be of this release. */
const ourPages = new Set();

const isOurs = (response) => response.headers.get("Deftdeck-Version") === RELEASE.version;
const kept = (path) => caches.match(path, { cacheName: CACHE, ignoreVary: true });
const giveUp = () => new Promise((_resolve, reject) => setTimeout(reject, PATIENCE_MS, new Error("No answer")));

async function download(path) {
  const response = await fetch(path, { credentials: "omit", cache: "no-cache", redirect: "error" });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  // An unread body would hold its connection, and starve the other downloads.
  await response.clone().arrayBuffer();
  return [path, response];
}

async function install() {
  const files = await Promise.all(RELEASE.files.map(download));
  const shells = await Promise.all(Object.values(RELEASE.shells).map(download));
  if (!shells.every(([, response]) => isOurs(response))) throw new Error("The server was upgraded meanwhile");
  const cache = await caches.open(CACHE);
  await Promise.all([...files, ...shells].map(([path, response]) => cache.put(path, response)));
  await self.skipWaiting();
}

async function activate() {
  await self.registration.navigationPreload?.enable();
  for (const name of await caches.keys()) if (name.startsWith("deftdeck-") && name !== CACHE) await caches.delete(name);
  await self.clients.claim();
}

async function arrived(answer) {
  const response = await answer;
  await response.clone().arrayBuffer();
  return response;
}

async function page(event, { pathname, searchParams }) {
  const isSession = SESSION.test(pathname);
  // Other pages may rightly take long, as a report does. "?live" shows what the server has to say.
  const hasStandIn = (isSession || pathname === "/" || BOARD.test(pathname)) && !searchParams.has("live");
  const answer = Promise.resolve(event.preloadResponse).then((preloaded) => preloaded ?? fetch(event.request));
  const response = await (hasStandIn ? Promise.race([arrived(answer), giveUp()]) : answer).catch(() => null);
  // A session that was started with no network is unknown to the server until its start is sent.
  const failed = !response || (hasStandIn && response.status >= 500) || (isSession && response.status === 404);
  const shown = (failed && (await kept(RELEASE.shells[isSession ? "session" : "today"]))) || response;
  if (shown && isOurs(shown)) ourPages.add(event.resultingClientId);
  return shown ?? Response.error();
}

async function file({ request, clientId }, path) {
  if (clientId && ourPages.has(clientId)) return (await kept(path)) ?? fetch(request);
  const answer = fetch(request);
  const response = await Promise.race([answer, giveUp()]).catch(() => null);
  return response && response.status < 500 ? response : ((await kept(path)) ?? answer);
}

self.addEventListener("install", (event) => {
  // Where the browser can, taps and moves skip this worker altogether.
  const direct = ["/sync/", "/play/:game/actions/"];
  event.addRoutes?.(direct.map((pathname) => ({ condition: { urlPattern: { pathname } }, source: "network" })))?.catch(() => {});
  event.waitUntil(install());
});
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (event.request.method !== "GET" || url.origin !== location.origin) return;
  if (event.request.mode === "navigate") event.respondWith(page(event, url));
  else if (FILES.has(url.pathname)) event.respondWith(file(event, url.pathname));
});
