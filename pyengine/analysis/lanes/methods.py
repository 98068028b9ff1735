"""The names of WebGPU's methods, as V8's sampler gives them: without their interface."""

WEBGPU_METHODS = frozenset(
    """
    requestAdapter requestDevice configure unconfigure getCurrentTexture destroy
    createBuffer createTexture createView createSampler createQuerySet importExternalTexture
    createBindGroup createBindGroupLayout createPipelineLayout getBindGroupLayout
    createShaderModule getCompilationInfo createRenderPipeline createRenderPipelineAsync
    createComputePipeline createComputePipelineAsync pushErrorScope popErrorScope
    createCommandEncoder createRenderBundleEncoder beginRenderPass beginComputePass end finish
    copyBufferToBuffer copyBufferToTexture copyTextureToBuffer copyTextureToTexture clearBuffer
    resolveQuerySet writeTimestamp beginOcclusionQuery endOcclusionQuery
    pushDebugGroup popDebugGroup insertDebugMarker
    setPipeline setBindGroup setImmediates setIndexBuffer setVertexBuffer
    setViewport setScissorRect setBlendConstant setStencilReference executeBundles
    draw drawIndexed drawIndirect drawIndexedIndirect multiDrawIndirect multiDrawIndexedIndirect
    dispatchWorkgroups dispatchWorkgroupsIndirect
    submit onSubmittedWorkDone writeBuffer writeTexture copyExternalImageToTexture
    mapAsync getMappedRange unmap
    """.split()  # noqa: SIM905
)
