// Drives python.js as the real workers do. Each message is an async function's source.
const python = import("./js/python.js");
const state = {};
onmessage = async ({ data }) => {
  try {
    postMessage({ value: await (0, eval)(data)(await python, state) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
