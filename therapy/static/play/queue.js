/** The one ordered queue for a game's actions. Each stays in it until the server has answered. */
import { UNSENT_MOVES, lastOfGame } from "../offline/pin.js";
import { newId, requestJson } from "../site/network.js";
import { keep } from "../site/storage.js";

const BATCH = 50;
const RETRY_MS = 1000;

export class Queue {
  /** Unanswered actions, oldest first. They outlive a reload. @type {object[]} */
  pending;
  #game;
  #listener;
  /** @type {Promise<void> | null} */
  #sending = null;
  #retry = 0;
  // Starting a request takes time that the frame answering the touch should not wait for.
  #afterTouch = new MessageChannel();

  /** @param {{onState: (state: object) => void, onNetwork: (working: boolean) => void}} listener */
  constructor(game, listener) {
    this.#game = game;
    this.#listener = listener;
    this.#afterTouch.port1.onmessage = () => this.pending.length && this.flush();
    const kept = lastOfGame().unsent;
    this.pending = kept?.game === game.id ? kept.actions.filter((each) => each.version >= game.state.view.version) : [];
  }

  add(action) {
    this.#set([...this.pending, { id: newId(), ...action }]);
    this.#afterTouch.port2.postMessage(null);
  }

  /** With nothing pending, it just fetches the game. Resolves when done, or when a try fails. */
  flush() {
    clearTimeout(this.#retry);
    return (this.#sending ??= this.#sendAll());
  }

  async #sendAll() {
    let working;
    do working = await this.#send(this.pending.slice(0, BATCH));
    while (working && this.pending.length);
    this.#sending = null;
    if (!working) this.#retry = setTimeout(() => this.flush(), RETRY_MS);
    this.#listener.onNetwork(working);
  }

  async #send(actions) {
    let reply;
    try {
      const response = await requestJson(this.#game.actions_url, { actions });
      const movedOn = [401, 404, 409, 423].includes(response.status);
      if (!response.ok && !movedOn) return false;
      reply = movedOn ? {} : await response.json();
    } catch {
      return false;
    }
    if (!reply.state) {
      // Signed out, unlocked or on to another game: the server knows where this page belongs.
      location.reload();
      return new Promise(() => {});
    }
    const taken = reply.answers.every(({ status }) => ["applied", "repeated"].includes(status));
    const version = reply.state.view.version;
    // The actions after a refused one assumed that it was applied, so they are dropped.
    this.#set(taken ? this.pending.slice(actions.length).filter((each) => each.version >= version) : []);
    this.#listener.onState(reply.state);
    return true;
  }

  #set(pending) {
    this.pending = pending;
    keep("localStorage", UNSENT_MOVES, pending.length ? { game: this.#game.id, actions: pending } : null);
  }
}
