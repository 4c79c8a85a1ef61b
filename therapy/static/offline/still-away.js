/** On the offline Today: what she can do when the server has changed, and will not come back. */
import { part } from "../site/dom.js";
import { askToPersist } from "../sync/database.js";
import { unsentFile } from "../sync/moving.js";
import { outbox } from "../sync/outbox.js";
import { readAll } from "../sync/store.js";
import { showFile } from "../tablets/file-sheet.js";

const page = document.getElementById("main");
const [setUp, move] = [part(page, "set-up"), part(page, "move")];

// This device may not trust the server's certificate, so it begins at the plain http port.
if (setUp.dataset.port) setUp.href = `http://${location.hostname}:${setUp.dataset.port}/`;
move.querySelector("button").onclick = () => showFile(unsentFile);

async function show() {
  move.hidden = !outbox.unsent.length && !(await readAll())?.length;
  part(page, "may-be-cleared").hidden = move.hidden || (await askToPersist());
}

outbox.addEventListener("change", show);
outbox.ready.then(show);
