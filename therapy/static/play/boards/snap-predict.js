/**
 * Plays Snap ahead of the server, from its preview. `preview.steps[0]` is always the table as shown.
 * Where the preview runs out, `flip` is missing and the next card waits for the server's reply.
 */

/**
 * What a set of calls comes to on this table. Only their own times decide it.
 * @returns {{verdict: "won" | "pooled" | "late" | "false" | "ignored", seats: number[], match?: object}[]}
 */
export function judge({ view, preview }, calls) {
  const inOrder = [...calls].sort((a, b) => a.at - b.at || a.seat - b.seat);
  const { match } = preview.steps[0];
  const shownAt = view.matches.find(({ flip }) => flip === match?.flip)?.shown_at ?? 0;
  const first = match && inOrder.find(({ at }) => at >= shownAt);
  const together = first ? inOrder.filter(({ at }) => at >= first.at && at - first.at <= view.tie_ms) : [];
  const verdictOf = ({ at }) => {
    if ((first && at > first.at) || (view.late_until !== null && at <= view.late_until)) return "late";
    return match ? "ignored" : "false";
  };
  const others = inOrder.filter((call) => !together.includes(call));
  const rulings = others.map((call) => ({ verdict: verdictOf(call), seats: [call.seat] }));
  if (!first) return rulings;
  const seats = together.map(({ seat }) => seat);
  return [{ verdict: seats.length > 1 ? "pooled" : "won", seats, match, at: first.at }, ...rulings];
}

export function predict(state, action) {
  if (action.kind === "flip") return flip(state, action);
  if (action.kind === "time_up") return Boolean((state.view.ending = "time"));
  const rulings = judge(state, action.calls);
  for (const ruling of rulings) {
    if (ruling.match) take(state, ruling);
    else if (ruling.verdict === "false") goOn(state, state.preview.steps[0].after_call?.[ruling.seats[0]]);
  }
  return rulings.some(({ match }) => match);
}

function flip({ view, preview }, { seat, at }) {
  const { flip: next } = preview.steps[0];
  if (next?.seat !== seat) return false;
  const own = view.seats[seat];
  if (next.turned_over) Object.assign(own, { down: own.up, up: 0 });
  Object.assign(own, { down: own.down - 1, up: own.up + 1, top: next.face });
  view.flips += 1;
  preview.steps.shift();
  preview.steps[0] ??= { match: next.match };
  if (next.match?.flip === view.flips) view.matches.push({ ...next.match, shown_at: at });
  view.turn = preview.steps[0].flip?.seat ?? null;
  return true;
}

function take(state, { verdict, seats, match, at }) {
  const { view, preview } = state;
  const [step] = preview.steps;
  const piles = match.piles.map((seat) => view.seats[seat]);
  const cards = piles.reduce((sum, { up }) => sum + up, 0);
  if (verdict === "pooled") view.pool = { cards: view.pool.cards + cards, top: piles.at(-1).top };
  else if (match.call === "snap_pool") view.pool = { cards: 0, top: null };
  for (const pile of piles) Object.assign(pile, { up: 0, top: null });
  view.late_until = at + preview.late_ms;
  goOn(state, verdict === "pooled" ? step.after_tie : step.after_call?.[seats[0]]);
}

function goOn({ view, preview }, after) {
  const flips = after?.flips ?? [];
  const matches = [after?.match ?? null, ...flips.map(({ match }) => match)];
  preview.steps = matches.map((match, index) => ({ match, flip: flips[index] }));
  view.turn = flips[0]?.seat ?? null;
  if (!after) return;
  view.ending = after.ending;
  view.seats.forEach((own, seat) => Object.assign(own, { down: after.down[seat], out: !after.down[seat] && !own.up }));
}
