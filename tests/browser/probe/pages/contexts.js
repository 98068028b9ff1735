// Drawing that happens outside the page's own document.

export function inWorkers() {
  new Worker("nested/worker.js", { name: "classic" });
  new Worker("nested/module.js", { name: "module", type: "module" });
  const source = `const base = ${JSON.stringify(location.href)}, get = fetch;
    fetch = (path) => get(new URL("nested/" + path, base));
    importScripts(new URL("nested/worker.js", base));`;
  new Worker(URL.createObjectURL(new Blob([source])), { name: "blob" });
}

export function everywhere() {
  inWorkers();
  const otherSite = new URL("nested/frame.html", location.href.replace("127.0.0.1", "localhost"));
  for (const [name, src] of Object.entries({
    "same site": "nested/frame.html",
    "other site": otherSite,
  })) {
    document.body.append(Object.assign(document.createElement("iframe"), { name, src }));
  }
}
