/**
 * The things that get a logging card: goals, the activity's counters, and skills.
 *
 * @typedef {object} Subject
 * @property {string} key
 * @property {string} type trials, count, rate, duration, assistance, attainment, score, skill or measured
 * @property {string} title
 * @property {string} hint
 * @property {() => import("./totals.js").Target} target where a tap made now belongs
 * @property {(target: object) => boolean} covers which results the card adds up
 */
import { word } from "../site/dom.js";
import { currentActivity, currentSettings } from "./choices.js";
import { state } from "./state.js";
import { resultKey } from "./totals.js";

const conditions = () => ({ activity: currentActivity()?.id, settings: currentSettings() });

/** @returns {Subject[]} */
export function goalSubjects(visit) {
  return visit.goals.map((goal) => ({
    key: `${visit.id}/${goal.id}`,
    type: goal.measured_by ? "measured" : goal.measure.replace("accuracy", "trials"),
    title: goal.title,
    hint: word(goal.on_screen ? "screen-goal" : goal.higher_is_better || goal.measure === "assistance" ? "goal" : "lower-goal"),
    goal,
    // A rating is of the whole session, so a new one replaces the last whatever the activity.
    target: () => ({ goal: goal.id, ...(goal.on_screen || goal.measure === "attainment" ? {} : conditions()) }),
    covers: (target) => target.goal === goal.id,
  }));
}

/** @returns {Subject[]} */
export function counterSubjects(visit) {
  const activity = currentActivity();
  return (activity?.counters ?? []).map((counter) => {
    const target = () => ({ counter: counter.key, ...conditions() });
    return {
      key: `${visit.id}/${activity.id}/${counter.key}`,
      type: counter.type,
      title: counter.label,
      hint: counter.hint || activity.name,
      items: counter.items,
      target,
      covers: (other) => resultKey(other) === resultKey(target()),
    };
  });
}

/** Those she logged lately come first, then the activity's. @returns {Subject[]} */
export function skillSubjects(visit) {
  const first = [...visit.recent_skills, ...(currentActivity()?.skills ?? [])];
  const rank = (skill) => (first.includes(skill.id) ? first.indexOf(skill.id) : first.length);
  return [...state.now.skills].sort((a, b) => rank(a) - rank(b)).map((skill) => ({
    key: `${visit.id}/${skill.id}`,
    type: "skill",
    title: skill.name,
    hint: "",
    target: () => ({ skill: skill.id, ...conditions() }),
    covers: (target) => target.skill === skill.id,
  }));
}
