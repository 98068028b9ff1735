// What has happened since the thread last went back to its event loop.

import { later, now } from "./state.js";

export const task = {
  /** An animation callback ran. What it resolves goes on in microtasks, after it has returned. */
  ticked: false,
  /** Outside any animation, a submit was made or a wait ended. */
  working: false,
  /** When the last task that did either was over. */
  endMs: 0,
};

function forget() {
  task.ticked = task.working = false;
  task.endMs = now();
}

/** @param {"ticked" | "working"} fact */
export function noteInTask(fact) {
  if (!task.ticked && !task.working) later(0, forget, "user-blocking");
  task[fact] = true;
}
