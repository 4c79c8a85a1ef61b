/** The celebration, and "Play again". */
import { part, showText, word } from "../site/dom.js";
import { requestJson } from "../site/network.js";
import { element } from "./cards.js";
import { onPress } from "./press.js";
import { chime } from "./sound.js";

// Long enough to see the last card land, and for a double tap to be over.
const DELAY_MS = 1100;
const STARS = 18;
const curtain = document.getElementById("finished");
let shown = false;

/** @param {import("./table.js").Board} board */
export function showFinish(game, view, board) {
  if (shown) return;
  shown = true;
  const own = view.ended_early ? null : board.results?.(view);
  const heading = curtain.querySelector("h2");
  heading.textContent = own?.heading ?? word(view.ended_early ? "stopped" : "finished");
  if (own) part(curtain, "results").append(own.results);
  onPress(part(curtain, "again"), () => playAgain(game.again_url));
  setTimeout(() => {
    curtain.hidden = false;
    heading.focus();
    if (!view.ended_early) celebrate();
  }, DELAY_MS);
}

function celebrate() {
  chime("finish");
  for (let index = 0; index < STARS; index++) {
    const star = element("span", "star");
    const angle = (index / STARS) * 2 * Math.PI;
    const reach = index % 2 ? 44 : 36;
    star.style.setProperty("--x", `${Math.cos(angle) * reach}cqw`);
    star.style.setProperty("--y", `${Math.sin(angle) * reach}cqh`);
    star.style.setProperty("--size", `${5 + ((index * 7) % 5)}cqmin`);
    star.style.setProperty("--tilt", `${((index * 37) % 60) - 30}deg`);
    star.style.animationDelay = `${(index % 6) * 70}ms`;
    part(curtain, "stars").append(star);
  }
}

async function playAgain(url) {
  const problem = part(curtain, "problem");
  try {
    const response = await requestJson(url, {});
    const answer = await response.json();
    if (answer.url) location.replace(answer.url);
    else if (answer.message) showText(problem, answer.message);
    else location.reload();
  } catch {
    showText(problem, word("unreachable"));
  }
}
