// SwiftShader draws on the processor, so the test gives the same counts with or without a GPU.
const args = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

export default {
  timeout: 120_000,
  use: { channel: "chromium", launchOptions: { args, executablePath: process.env.CHROME_PATH } },
};
