/** A panel over the page that offers a file to print, share or save. */
import { fromTemplate, part } from "../site/dom.js";

const KEEP_MS = 60_000;

/** @param {(signal: AbortSignal) => Promise<File | void>} make with no file, the panel closes */
export async function showFile(make) {
  const sheet = document.body.appendChild(fromTemplate("file-sheet"));
  const heading = sheet.querySelector("h2");
  const stop = new AbortController();
  sheet.addEventListener("close", () => (stop.abort(), sheet.remove()));
  sheet.showModal();
  try {
    const file = await make(stop.signal);
    if (!file) return sheet.close();
    offer(sheet, file);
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
