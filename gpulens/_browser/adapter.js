// Evaluated in a blank page: describes the adapter as `AdapterInfo`, or gives null if there is none.
async () => {
  const adapter = await Promise.race([
    navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }),
    // A broken driver can leave the request unanswered.
    new Promise((resolve) => setTimeout(resolve, 30_000, null)),
  ]);
  if (!adapter) return null;
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  return {
    vendor,
    architecture,
    device,
    description,
    software: Boolean(isFallbackAdapter),
    timestamps: adapter.features.has("timestamp-query"),
  };
}
