// Gives its pages the headers that their server does not.
onfetch = (event) => event.respondWith(fetch(event.request).then(isolated));

function isolated(response) {
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, headers });
}
