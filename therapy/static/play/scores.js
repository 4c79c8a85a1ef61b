/** Who won, for the finish. The board's template has the words `wins` and `tie`. */
import { word } from "../site/dom.js";
import { element } from "./cards.js";

/**
 * @param {{name: string}[]} players
 * @param {{winners: number[], scores: number[]}} outcome
 * @param {(score: number) => string} written
 */
export function scoreBoard(players, { winners, scores }, written) {
  const rows = players.map(({ name }, seat) =>
    element("li", winners.includes(seat) ? "winner" : "", element("span", "", name), element("b", "", written(scores[seat]))),
  );
  const heading = winners.length === 1 ? word("wins", { name: players[winners[0]].name }) : word("tie");
  return { heading, results: element("ul", "totals", ...rows) };
}
