// three.js makes a texture's or a geometry's WebGPU objects only when it first draws with them.
// This finds the line that constructed the one that it is at, and the object that it is drawing.

import { hook } from "../core/hooks.js";
import { carefully, currentSubject, during, hookClass } from "../engines/subject.js";
import { three } from "../engines/three.js";
import { stackOfCallerOf } from "../usage/stacks.js";

/** The first thing that each constructor sets. */
const FLAGS = ["isTexture", "isBufferAttribute", "isObject3D"];
/** The backend's methods that take one of those. */
const MAKERS = ["Texture", "Attribute", "IndexAttribute", "StorageAttribute"];

/** @type {WeakMap<object, string>} */
const constructedAt = new WeakMap();
/** @type {Set<object>} */
const trapped = new Set();
/** @type {any} */
let resource;

/** @returns {{stack: string, object: string}} Each is empty if it is not known. */
export function madeFor() {
  const node = currentSubject()?.node;
  const stack = constructedAt.get(resource) ?? constructedAt.get(node) ?? "";
  if (!node) return { stack, object: "" };
  const parent = three.parentOf(node)?.name;
  const described = `${three.kindOf(node)}${parent ? ` in ${parent}` : ""}`;
  return { stack, object: String(three.nameOf(node) || described) };
}

/** @param {object} instance Its base class sees each flag being set, and sets it as usual. */
function trapConstructors(instance) {
  let base = Object.getPrototypeOf(instance);
  while (Object.getPrototypeOf(base) !== Object.prototype) base = Object.getPrototypeOf(base);
  trapped.add(base);
  for (const flag of FLAGS) {
    /** @type {(this: object, value: unknown) => void} */
    const set = function (value) {
      constructedAt.set(this, stackOfCallerOf(set));
      const usual = { value, writable: true, enumerable: true, configurable: true };
      Reflect.defineProperty(this, flag, usual);
    };
    Reflect.defineProperty(base, flag, { set, configurable: true });
  }
}

/** @param {any} renderObject */
function follow({ renderer, object, geometry }) {
  during(three, renderer, "_renderObjectDirect", ([node]) => ({ node }));
  for (const maker of MAKERS) {
    hookClass(
      renderer.backend,
      `create${maker}`,
      (original) =>
        function (...args) {
          const outer = resource;
          [resource] = args;
          try {
            return original.apply(this, args);
          } finally {
            resource = outer;
          }
        },
    );
  }
  [object, ...Object.values(geometry.attributes)].forEach(trapConstructors);
}

/**
 * A page that was not armed has shown its renderer to nobody. It is found through the first of its
 * render objects to be looked up in a `WeakMap`, which every draw does.
 * @returns {() => void} Takes the traps out. `unhookAll` takes out the hooks.
 */
export function followThree() {
  if (!("__THREE__" in globalThis) && globalThis.document) return () => {};
  const { get } = WeakMap.prototype;
  hook(
    WeakMap.prototype,
    "get",
    () =>
      function (key) {
        // The page's getters must not run.
        if (Object(key) === key && Object.hasOwn(key, "isRenderObject")) {
          WeakMap.prototype.get = get;
          carefully(three, () => follow(key));
        }
        return get.call(this, key);
      },
  );
  return () => trapped.forEach((base) => FLAGS.forEach((f) => Reflect.deleteProperty(base, f)));
}
