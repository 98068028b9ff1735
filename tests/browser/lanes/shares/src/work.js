// Three functions with one loop, which take 60%, 30% and 10% of their time together.

export function large(steps) {
  let x = 1;
  for (let i = 0; i < 6 * steps; i++) x = (Math.imul(x, 1664525) + i) ^ (x >>> 7);
  return x;
}

export function medium(steps) {
  let x = 2;
  for (let i = 0; i < 3 * steps; i++) x = (Math.imul(x, 1664525) + i) ^ (x >>> 7);
  return x;
}

export function small(steps) {
  let x = 3;
  for (let i = 0; i < steps; i++) x = (Math.imul(x, 1664525) + i) ^ (x >>> 7);
  return x;
}
