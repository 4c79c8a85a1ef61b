import { part, showText, word } from "../site/dom.js";
import { startSession } from "./start.js";

const MOST_CHILDREN = 6;
const form = document.querySelector("main form");

form.onsubmit = async (event) => {
  event.preventDefault();
  const typed = new FormData(form);
  const clients = typed.getAll("clients");
  const details = { service: typed.get("service"), place: typed.get("place").trim(), is_practice: typed.has("is_practice") };
  const fits = clients.length > 0 && clients.length <= MOST_CHILDREN;
  const problem = part(form, "problem");
  showText(problem, fits ? await startSession({ clients, ...details }) : word("one-to-six"));
  problem.scrollIntoView({ block: "center" });
};
