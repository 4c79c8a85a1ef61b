/** A double tap on Save sends a form once. It works again shortly, in case she stopped the page loading. */
const AGAIN_AFTER_MS = 4000;
// Where a form leads to the next record's, the second tap lands on that one. A page's clock starts at the first tap.
const DOUBLE_TAP_MS = 800;
let sent = new WeakMap();

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const last = sent.get(form);
  const isAgain = last && last.by === event.submitter && event.timeStamp - last.at < AGAIN_AFTER_MS;
  if (isAgain || ("leadsToNext" in form.dataset && performance.now() < DOUBLE_TAP_MS)) event.preventDefault();
  else sent.set(form, { by: event.submitter, at: event.timeStamp });
});

addEventListener("pageshow", () => (sent = new WeakMap()));
