/**
 * Where a child is pointing without a finger.
 * @typedef {object} Cursor
 * @property {() => void} update keeps it on something that can be chosen
 * @property {(key: number) => {control?: HTMLElement, press: () => void}} aim what this key would do now
 */
import { choicesOf, choose, controlsOf, directOf } from "./choices.js";

/** A frame that one switch stops and two switches step. @implements {Cursor} */
export class Frame {
  #seat;
  #dwellMs;
  #on;
  #since = 0;
  /** While a press is being held, the frame waits for it. */
  frozen = false;

  /** @param {number} dwellMs Infinity if a switch moves it */
  constructor(seat, dwellMs) {
    [this.#seat, this.#dwellMs] = [seat, dwellMs];
  }

  update() {
    const choices = directOf(this.#seat).length ? [] : choicesOf(this.#seat);
    if (!choices.includes(this.#on)) this.#moveTo(choices[0]);
    else if (!this.frozen && performance.now() - this.#since >= this.#dwellMs) this.#step();
    this.#on?.classList.add("scanned");
  }

  aim(key) {
    const control = this.#on;
    if (key === 0 && this.#dwellMs === Infinity) return { control, press: () => this.#step() };
    const press = () => {
      choose(this.#seat, control);
      this.#moveTo(undefined);
      this.update();
    };
    return { control, press };
  }

  #step() {
    const choices = choicesOf(this.#seat);
    this.#moveTo(choices[(choices.indexOf(this.#on) + 1) % choices.length]);
  }

  #moveTo(control) {
    this.#on?.classList.remove("scanned");
    control?.classList.add("scanned");
    [this.#on, this.#since] = [control, performance.now()];
  }
}

/** The keyboard's own focus, kept on the child's part of the board. @implements {Cursor} */
export class Focus {
  #seat;
  #isHers;

  /** @param {() => boolean} isHers whether the therapist has taken the focus on purpose */
  constructor(seat, isHers) {
    [this.#seat, this.#isHers] = [seat, isHers];
  }

  update() {
    const onOwn = controlsOf(this.#seat).includes(document.activeElement);
    if (!onOwn && !this.#isHers() && !directOf(this.#seat).length) choicesOf(this.#seat)[0]?.focus();
  }

  aim() {
    const control = document.activeElement;
    const press = () => {
      choose(this.#seat, control);
      const choices = choicesOf(this.#seat);
      if (!choices.includes(control) || control.matches('[data-source][aria-pressed="true"]')) choices[0]?.focus();
    };
    return { control, press };
  }
}
