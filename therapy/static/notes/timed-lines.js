/** A note's codes, each with its timed minutes, and the units that the server works out. */
import { state } from "../sessions/state.js";
import { fromTemplate, part, setText, showText, word } from "../site/dom.js";

const MOST_LINES = 8;
const MOST_MINUTES = 720;

export class TimedLines {
  /** Why what is typed is not saved; empty when it is. */
  problem = "";
  #root;
  #visitId;
  #unsaved = false;
  #latestSave = 0;

  constructor(root, visitId) {
    [this.#root, this.#visitId] = [root, visitId];
    const form = part(root, "timed");
    form.oninput = () => (this.#unsaved = true);
    form.onchange = () => this.#save();
    form.onsubmit = (event) => event.preventDefault();
    part(root, "add-code").onclick = () => this.#addRow().querySelector("input").focus();
  }

  update() {
    const { note, minutes, present } = state.visit(this.#visitId);
    const applies = present && minutes !== null && !state.now.session.running;
    part(this.#root, "timed").hidden = !applies;
    part(this.#root, "add-code").hidden = !applies || this.#rows.length >= MOST_LINES;
    if (this.#unsaved) return;
    while (this.#rows.length < note.timed.length) this.#addRow();
    this.#rows.forEach((row, index) => {
      const line = note.timed[index] ?? { code: "", minutes: "", units: null };
      for (const input of row.querySelectorAll("input")) {
        if (input.value !== String(line[input.name])) input.value = line[input.name];
      }
      const units = line.units === null ? "" : word(line.units === 1 ? "one-unit" : "units", { count: line.units });
      setText(part(row, "units"), units);
    });
  }

  get #rows() {
    return [...part(this.#root, "lines").children];
  }

  #addRow() {
    return part(this.#root, "lines").appendChild(fromTemplate("timed-line"));
  }

  async #save() {
    const typed = () => this.#rows.map((row) => [...row.querySelectorAll("input")].map((input) => input.value.trim()));
    const rows = typed().filter(([code, minutes]) => code || minutes);
    const turn = ++this.#latestSave;
    const before = JSON.stringify(typed());
    let answer = { reason: word("not-whole", { most: MOST_MINUTES }) };
    if (rows.every(([, minutes]) => /^\d{0,3}$/.test(minutes))) {
      const lines = rows.map(([code, minutes]) => ({ code, minutes: Number(minutes) }));
      answer = await state.ask({ type: "note_timed", participant: this.#visitId, lines }, { about: word("session") });
    }
    if (turn !== this.#latestSave) return;
    this.problem = answer.reason ?? "";
    showText(part(this.#root, "timed-problem"), this.problem);
    // A code whose minutes she has yet to type stays as it is.
    this.#unsaved = !answer.saved || JSON.stringify(typed()) !== before || rows.some(([, minutes]) => !minutes);
    if (!state.visit(this.#visitId).locked) this.update();
  }
}
