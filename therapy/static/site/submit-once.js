/** A double tap on Save sends a form once. It works again shortly, in case she stopped the page loading. */
const AGAIN_AFTER_MS = 4000;
let sent = new WeakMap();

// A server on this very machine needs no network.
const isCutOff = () => !navigator.onLine && !/^(localhost$|127\.|\[::1\])/.test(location.hostname);
const cutOff = document.getElementById("cut-off");

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  cutOff.hidden = !isCutOff();
  if (!cutOff.hidden) {
    // The browser's error page would take what she typed with it.
    event.preventDefault();
    form.before(cutOff);
    cutOff.scrollIntoView({ block: "center" });
    return;
  }
  const last = sent.get(form);
  if (last && last.by === event.submitter && event.timeStamp - last.at < AGAIN_AFTER_MS) event.preventDefault();
  else sent.set(form, { by: event.submitter, at: event.timeStamp });
});

addEventListener("pageshow", () => (sent = new WeakMap()));
