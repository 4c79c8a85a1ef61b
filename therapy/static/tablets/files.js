/**
 * An installed app has no back button, so a PDF or a download that replaced the page would be a
 * dead end. Here every link and form that leads to a file gets a sheet over the page instead.
 */
import { fromTemplate, part } from "../site/dom.js";

const FILE = /\.(pdf|zip|csv|xlsx|json|age|crt)$/;
const KEEP_MS = 60_000;

const isFile = (url) => url.origin === location.origin && url.protocol !== "blob:" && FILE.test(url.pathname);

addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href]");
  if (event.defaultPrevented || !link || !isFile(new URL(link.href))) return;
  event.preventDefault();
  fetchFile(link.href, {});
});

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const chosen = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  const url = new URL(chosen("action"), location.href);
  if (event.defaultPrevented || chosen("method") === "dialog" || !isFile(url)) return;
  event.preventDefault();
  const fields = new FormData(form, submitter);
  if (chosen("method") === "post") return fetchFile(url, { method: "POST", body: fields });
  url.search = new URLSearchParams(fields);
  fetchFile(url, {});
});

async function fetchFile(url, request) {
  const sheet = document.body.appendChild(fromTemplate("file-sheet"));
  const heading = sheet.querySelector("h2");
  const stop = new AbortController();
  sheet.addEventListener("close", () => (stop.abort(), sheet.remove()));
  sheet.showModal();
  try {
    const response = await fetch(url, { ...request, signal: stop.signal });
    const type = response.headers.get("Content-Type")?.split(";")[0];
    if (type === "text/html") {
      // A page in its place says what is wrong: a bad date, or a sign-in that has run out.
      sheet.close();
      return location.assign(response.url);
    }
    if (!response.ok) throw new Error(response.statusText);
    offer(sheet, new File([await response.blob()], nameOf(response), { type }));
    heading.textContent = heading.dataset.ready;
  } catch {
    heading.textContent = heading.dataset.failed;
  }
}

function offer(sheet, file) {
  const [share, save] = [part(sheet, "share"), part(sheet, "save")];
  Object.assign(save, { href: URL.createObjectURL(file), download: file.name, target: "_blank", hidden: false });
  sheet.addEventListener("close", () => setTimeout(URL.revokeObjectURL, KEEP_MS, save.href));
  share.hidden = !navigator.canShare?.({ files: [file] });
  // Closing the system's sheet without a choice rejects, and is no fault.
  share.addEventListener("click", () => navigator.share({ files: [file] }).catch(() => {}));
  save.classList.toggle("primary", share.hidden);
  (share.hidden ? save : share).focus();
}

function nameOf(response) {
  const given = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition") ?? "");
  return given?.[1] ?? new URL(response.url).pathname.split("/").pop();
}
