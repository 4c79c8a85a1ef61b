/** What she has selected but not logged: the activity, its settings, each card's level of help, added skills. */
import * as storage from "../site/storage.js";
import { user } from "../sync/owner.js";
import { state } from "./state.js";
import { standing } from "./totals.js";

const KEY = `choices:${user}:${location.pathname}`;

// Kept for this tab alone, so that a reload changes nothing and two tabs never share a choice.
const chosen = { help: {}, settings: {}, skills: {}, ...storage.recall("sessionStorage", KEY) };

function keep() {
  storage.keep("sessionStorage", KEY, chosen);
  state.dispatchEvent(new Event("change"));
}

function tableTaps() {
  const taps = state.now.visits.flatMap((visit) => standing(visit.taps));
  return taps.filter((tap) => tap.target.activity && !tap.target.game).sort((a, b) => a.at - b.at);
}

export function currentActivity() {
  if (chosen.activity === undefined) chosen.activity = tableTaps().at(-1)?.target.activity ?? "";
  return state.now.activities.find((activity) => activity.id === chosen.activity) ?? null;
}

export function chooseActivity(id) {
  chosen.activity = id;
  keep();
}

/** Her choice here, or else as last logged, or else as last time, or else the first. */
export function currentSettings() {
  const activity = currentActivity();
  if (!activity) return {};
  chosen.settings[activity.id] ??= {
    ...state.now.visits[0].last_settings[activity.id],
    ...tableTaps().findLast((tap) => tap.target.activity === activity.id)?.target.settings,
  };
  const wanted = chosen.settings[activity.id];
  return Object.fromEntries(
    activity.options.map(({ key, choices }) => [key, (choices.find((each) => each.value === wanted[key]) ?? choices[0]).value]),
  );
}

export function chooseSetting(key, value) {
  chosen.settings[chosen.activity] = { ...currentSettings(), [key]: value };
  keep();
}

export const addedSkills = (visit) => chosen.skills[visit.id] ?? [];

export function addSkill(visit, id) {
  chosen.skills[visit.id] = [...addedSkills(visit), id];
  keep();
}

/** @returns {number | null | undefined} undefined where she has not chosen in this tab */
export const chosenHelp = (cardKey) => chosen.help[cardKey];

export function chooseHelp(cardKey, level) {
  chosen.help[cardKey] = level;
  keep();
}
