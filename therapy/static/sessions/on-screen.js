/** Games need the server. A link to one is followed only if the server answers. */
import { isReachable } from "../site/network.js";
import { openSheet } from "./sheets.js";
import { state } from "./state.js";

document.addEventListener("click", async (event) => {
  const link = event.target.closest('a[href*="/play/"]');
  if (!link) return;
  event.preventDefault();
  // The server may have yet to hear of this session.
  if ((await isReachable()) && (state.isLive || (await state.settle()))) return location.assign(link.href);
  link.closest("dialog")?.close();
  return openSheet("no-games-sheet", "");
});
