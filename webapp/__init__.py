"""The dashboard of GPU Lens, which runs in the browser. It is not a public API."""
