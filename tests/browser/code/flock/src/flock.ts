// Each function returns its stack. A comment marks the line that the test expects.
import { EventDispatcher } from "three";

interface Bird<Position> {
  at: Position;
}

export function findNeighbours<T>(birds: Bird<T>[]): { stack?: string } {
  if (birds.length > 9) return findNeighbours(birds.slice(1));
  return { stack: new Error("🐦").stack }; // findNeighbours
}

export class Flock {
  made?: string;
  constructor() {
    this.made = new Error().stack; // Flock
  }

  steer = (): string | undefined => {
    return new Error().stack; // steer
  };
}

/** The innermost frames are the library's: it calls a function that has no frame of its own. */
export function throughLibrary(): string {
  const events = new EventDispatcher<any>();
  const event = { type: "hatch", stack: "" };
  events.addEventListener("hatch", Error.captureStackTrace as any);
  events.dispatchEvent(event); // throughLibrary
  return event.stack;
}
