// Loaded into Playwright's driver. `timeout` and a closing terminal signal a whole process group,
// and the driver must carry the last frames and close the browser. It ends when its input does.

for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => {});
