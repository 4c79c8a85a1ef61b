/** Narrows a long list of children as she types, and names those chosen. */
import { part, showText, word } from "../site/dom.js";

const picker = document.querySelector("[data-picker]");
const search = part(picker, "search");
const boxes = [...picker.querySelectorAll("[type=checkbox]")];

const nameOf = (box) => box.parentElement.textContent.trim();
const fold = (text) => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase().replaceAll("ł", "l");

function show() {
  const words = fold(search?.value ?? "").split(/\s+/);
  for (const box of boxes) {
    box.closest("div").hidden = !words.every((each) => fold(nameOf(box)).includes(each));
  }
  const names = boxes.filter((box) => box.checked).map(nameOf).join(", ");
  showText(part(picker, "chosen"), names && word("chosen", { names }));
}

picker.addEventListener("input", show);
// Enter in the search box would submit the form.
search?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
show();
