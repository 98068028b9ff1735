// Runs beside the page's scripts, in a world of its own: the page's cookies apply, and its own
// `fetch` is not called. The result is the map's text, or why there is none.
async (url, limitBytes, timeoutMs) => {
  // The browser refuses a redirect before it follows it: to another origin, or else to anywhere.
  const rule = new URL(url).origin === origin ? { mode: "same-origin" } : { redirect: "error" };
  const response = await fetch(url, { ...rule, signal: AbortSignal.timeout(timeoutMs) });
  if (!response.ok) return { status: response.status };
  const chunks = [];
  let bytes = 0;
  for await (const chunk of response.body) {
    if ((bytes += chunk.length) > limitBytes) return { tooLarge: true };
    chunks.push(chunk);
  }
  return { text: await new Blob(chunks).text() };
};
