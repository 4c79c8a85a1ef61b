/** Holds a form back while there is no network: the browser's error page would take what she typed. */
const notice = document.getElementById("cut-off");

// A server on this very machine needs no network.
const isCutOff = () => !navigator.onLine && !/^(localhost$|127\.|\[::1\])/.test(location.hostname);

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  notice.hidden = !isCutOff();
  if (notice.hidden) return;
  event.preventDefault();
  form.before(notice);
  notice.scrollIntoView({ block: "center" });
});
