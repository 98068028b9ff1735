// Prints what the reference reader finds at each place: node oracle.cjs NODE_MODULES < [map, places]
const { AnyMap, originalPositionFor } = require(`${process.argv[2]}/@jridgewell/trace-mapping`);

const [map, places] = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const traced = new AnyMap(map);
const found = places.map(([line, column]) => originalPositionFor(traced, { line: line + 1, column }));
console.log(JSON.stringify(found));
