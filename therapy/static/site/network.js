const TIMEOUT_MS = 15000;
/** How long she is kept waiting before the device goes on without the server. */
export const PATIENCE_MS = 3000;

/** A random UUID. crypto.randomUUID needs a secure context, which plain http is not. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/**
 * GETs JSON, or POSTs it when given a body. Rejects when the network fails or hangs.
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
export function requestJson(url, body) {
  const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  if (body === undefined) return fetch(url, options);
  // Read each time: signing in again, in any tab, changes the token.
  options.headers["X-CSRFToken"] = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  options.headers["Content-Type"] = "application/json";
  return fetch(url, { ...options, method: "POST", body: JSON.stringify(body) });
}

/** Resolves as `promise` does, or to undefined after `ms`. */
export const within = (ms, promise) => Promise.race([promise, new Promise((resolve) => setTimeout(resolve, ms))]);

/** Whether the server answers promptly. Bad wifi hangs more often than it fails. */
export async function isReachable() {
  const answer = fetch("/healthz").then(({ ok }) => ok, () => false);
  return Boolean(await within(PATIENCE_MS, answer));
}
