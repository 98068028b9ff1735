// What has happened since the thread last went back to its event loop.

import { later } from "./state.js";

export const task = {
  /** An animation callback ran. What it resolves goes on in microtasks, after it has returned. */
  ticked: false,
  /** Outside any animation, a submit was made or a wait ended. */
  working: false,
};

function forget() {
  task.ticked = task.working = false;
}

/** @param {keyof typeof task} fact */
export function noteInTask(fact) {
  if (!task.ticked && !task.working) later(0, forget, "user-blocking");
  task[fact] = true;
}
