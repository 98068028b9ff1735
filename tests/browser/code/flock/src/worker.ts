export function inWorker(depth: number): string | undefined {
  if (depth) return inWorker(depth - 1);
  return new Error().stack; // inWorker
}

onmessage = () => postMessage(inWorker(1));
