// Each fault has its fix beside it. `?mend` turns on every fix, and `?mend=sea,flock` only those.

const asked = new URLSearchParams(location.search).get("mend");

/** Returns whether the fault of this name is to be mended. @param {string} fault */
export function isMended(fault) {
  return asked === "" || (asked?.split(",").includes(fault) ?? false);
}
