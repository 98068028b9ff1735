fetch(self.name, { mode: "no-cors" }).then(
  () => postMessage("fetched"),
  (error) => postMessage(String(error)),
);
