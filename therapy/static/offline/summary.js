import { word } from "../site/dom.js";

/** The ids of all the children who are on the device. */
export const keptChildren = ({ day, sessions }) => new Set([
  ...day.children.map(({ id }) => id),
  ...sessions.flatMap(({ visits }) => visits.map(({ client }) => client)),
]);

/** How many are kept, and until when. */
export function keptInWords(kept) {
  const { size: count } = keptChildren(kept);
  const style = { hour: "numeric", minute: "2-digit", timeZone: kept.day.common.time_zone };
  const time = new Intl.DateTimeFormat(document.documentElement.lang, style).format(kept.day.expires_at);
  return word(["kept-nothing", "kept-one"][count] ?? "kept-many", { count, time });
}
