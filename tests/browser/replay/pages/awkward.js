// The passes of `awkward.py` that the conformance checks use.

export function frame(kit) {
  const { STORAGE } = GPUBufferUsage;
  const seen = kit.buffer("seen", STORAGE);
  const trail = kit.texture("trail", { size: [50, 23] });
  const [add, look] = ["add_one", "look_and_add"].map(kit.computer);
  const groups = [kit.bind(add, { 1: kit.count }), kit.bind(look, { 0: seen, 1: kit.count })];
  const sum = { srcFactor: "one", dstFactor: "one" };
  const glow = kit.painter("glow", { target: { blend: { color: sum, alpha: sum } } });
  const glowGroup = kit.bind(glow, { 0: seen });
  return () => {
    kit.compute("simulate", [add, groups[0]], [look, groups[1]]);
    // Cleared first, or it would be white after 26 frames.
    kit.render("wipe", trail, () => {});
    kit.render("trail", { colorAttachments: [kit.colour(trail, { loadOp: "load" })] }, (pass) => {
      pass.setPipeline(glow);
      pass.setBindGroup(0, glowGroup);
      pass.setScissorRect(0, 0, 20, 10);
      pass.draw(3);
    });
  };
}
