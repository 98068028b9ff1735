// Evaluated in a page or a worker: names every method and getter that is not the browser's own.
(() => {
  const interfaces = Object.getOwnPropertyNames(self).filter((name) => name.startsWith("GPU"));
  const owners = [...interfaces, "Performance", "HTMLVideoElement"].map((name) => [
    name,
    self[name]?.prototype ?? {},
  ]);
  const { requestAnimationFrame, cancelAnimationFrame, close } = self;
  owners.push(["self", { requestAnimationFrame, cancelAnimationFrame, close }]);
  const hooked = owners.flatMap(([name, owner]) =>
    Reflect.ownKeys(owner)
      .filter((key) =>
        Object.values(Object.getOwnPropertyDescriptor(owner, key)).some(
          (part) => typeof part === "function" && !`${part}`.includes("[native code]"),
        ),
      )
      .map((key) => `${name}.${String(key)}`),
  );
  return [...hooked, ...Object.keys(self).filter((name) => name.includes("gpulens"))];
})();
