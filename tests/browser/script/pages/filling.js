import { makeKit } from "./kit.js";

/** Each takes some kilobytes to describe. The page makes one error at its end. */
export async function submits(count) {
  const kit = await makeKit();
  for (let done = 0; done < count; done++) {
    const encoder = kit.device.createCommandEncoder();
    for (const letter of "abcdefghijklmnopqrst") kit.work(letter.repeat(190), 1, encoder);
    kit.submit(encoder);
    await kit.device.queue.onSubmittedWorkDone();
  }
  kit.device.pushErrorScope("validation");
  kit.device.createSampler({ lodMinClamp: -1 });
  await kit.device.popErrorScope();
}
