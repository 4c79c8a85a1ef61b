/**
 * An installed app has no back button, so a PDF or a download that replaced the page would be a
 * dead end. Here every link and form that leads to a file gets a sheet over the page instead.
 */
import { showFile } from "./file-sheet.js";

const FILE = /\.\w+$/;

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
  const fields = new FormData(form);
  // FormData takes the submitter only from iPadOS 16.4.
  if (submitter?.name) fields.append(submitter.name, submitter.value);
  if (chosen("method") === "post") return fetchFile(url, { method: "POST", body: fields });
  url.search = new URLSearchParams(fields);
  fetchFile(url, {});
});

function fetchFile(url, request) {
  showFile(async (signal) => {
    const response = await fetch(url, { ...request, signal });
    const type = response.headers.get("Content-Type")?.split(";")[0];
    // A page in its place says what is wrong: a bad date, or a sign-in that has run out.
    if (type === "text/html") return location.assign(response.url);
    if (!response.ok) throw new Error(response.statusText);
    return new File([await response.blob()], nameOf(response), { type });
  });
}

function nameOf(response) {
  const given = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition") ?? "");
  return given?.[1] ?? new URL(response.url).pathname.split("/").pop();
}
