/** Takes the file of unsent entries that the app at an old address saved. */
import { part, showText, word } from "../site/dom.js";
import { bringIn } from "../sync/moving.js";

const panel = document.getElementById("bring-in");
const input = panel.querySelector("input");
// Plain http has no key to open it with.
panel.hidden = !isSecureContext;

input.addEventListener("change", async () => {
  const { problem, count, others } = await bringIn(input.files[0]);
  input.value = "";
  showText(part(panel, "problem"), problem ? word(problem) : "");
  showText(part(panel, "done"), problem ? "" : [word("brought", { count }), others ? word("others", { count: others }) : ""].join(" "));
});
