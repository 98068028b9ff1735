importScripts("draw.js");
// With a handler, it has to be started for each page in its scope.
onfetch = (event) => event.respondWith(fetch(event.request));
