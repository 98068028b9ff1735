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

/**
 * For objects that a page mostly uses one at a time. The newest is only remembered, and is tagged
 * if another comes before it is done with: a tag keeps an object from being collected young.
 * @template T
 */
export class BriefTags {
  /** @type {ReturnType<typeof makeTag<T>>} */
  older = makeTag();
  /** @type {object | undefined} */
  newest;
  /** @type {T | undefined} */
  value;

  /** @param {unknown} object */
  get(object) {
    return object === this.newest ? this.value : this.older.get(object);
  }

  /** @type {(object: object, value: T) => void} */
  set(object, value) {
    if (this.newest) this.older.set(this.newest, this.value);
    this.newest = object;
    this.value = value;
  }

  /** @param {object | undefined} object */
  delete(object) {
    if (object === this.newest) this.newest = this.value = undefined;
    else if (object) this.older.set(object, undefined);
  }
}
