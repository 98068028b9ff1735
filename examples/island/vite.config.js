// Source maps let GPU Lens give the files and lines of src/ for a minified build.
export default { base: "./", build: { sourcemap: true, chunkSizeWarningLimit: 1500 } };
