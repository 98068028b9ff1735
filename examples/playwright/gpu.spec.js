import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

test("adding tiles costs one draw each, and leaks nothing", async ({ page }, info) => {
  await page.addInitScript({ path: "gpulens.js" });
  await page.goto(new URL("index.html", import.meta.url).href);
  await page.getByRole("button", { name: "Add 8 tiles" }).click();

  const bytes = await page.evaluate(async () => {
    gpulens.start();
    for (let frame = 0; frame < 30; frame++) await new Promise(requestAnimationFrame);
    const blob = await gpulens.stop();
    return new Uint8Array(await blob.arrayBuffer());
  });
  const path = info.outputPath("tiles.gpulens");
  writeFileSync(path, bytes);
  await info.attach("capture", { path });

  const report = JSON.parse(execFileSync("gpulens", ["report", path, "--json"]));
  expect(report.counts.draws).toBe(16);
  expect(report.memory.growth_bytes_per_frame).toBe(0);
  expect(report.errors.messages).toEqual([]);
});
