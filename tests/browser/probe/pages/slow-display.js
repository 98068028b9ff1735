// A display that shows five frames a second, so that any machine can outrun it. It runs before the probe.

globalThis.displayed = 0;
// A real display dates a frame from when it was due.
globalThis.dueTime = () => performance.now() - 10;
const asked = new Map();
let lastId = 0;
globalThis.requestAnimationFrame = (callback) => (asked.set(++lastId, callback), lastId);
globalThis.cancelAnimationFrame = (id) => void asked.delete(id);
setInterval(() => {
  const due = [...asked.keys()];
  const time = dueTime();
  globalThis.displayed++;
  for (const id of due) {
    const callback = asked.get(id);
    if (asked.delete(id)) callback(time);
  }
}, 200);
