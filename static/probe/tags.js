// Remembers something about the objects that a page makes anew in every frame.

/** A constructor that returns another object makes a subclass put its private fields there. */
class Existing {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/**
 * Like a `WeakMap`, and as invisible to the page, but far cheaper to fill and to collect.
 * @template T
 * @returns {{get(object: unknown): T | undefined, set(object: object, value: T | undefined): void}}
 */
export function makeTag() {
  return class Tag extends Existing {
    /** @type {T | undefined} */
    #value;

    /** @param {any} object */
    static get(object) {
      return typeof object === "object" && object && #value in object ? object.#value : undefined;
    }

    /**
     * @param {object} object
     * @param {T | undefined} value
     */
    static set(object, value) {
      (#value in object ? object : new Tag(object)).#value = value;
    }
  };
}
