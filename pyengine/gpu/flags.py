"""WebGPU's flag constants, with the values that the specification fixes."""


class BufferUsage:
    """The flags of `GPUBufferUsage`."""

    MAP_READ = 0x1
    MAP_WRITE = 0x2
    COPY_SRC = 0x4
    COPY_DST = 0x8
    INDEX = 0x10
    VERTEX = 0x20
    UNIFORM = 0x40
    STORAGE = 0x80
    INDIRECT = 0x100
    QUERY_RESOLVE = 0x200


class TextureUsage:
    """The flags of `GPUTextureUsage`."""

    COPY_SRC = 0x1
    COPY_DST = 0x2
    TEXTURE_BINDING = 0x4
    STORAGE_BINDING = 0x8
    RENDER_ATTACHMENT = 0x10
    TRANSIENT_ATTACHMENT = 0x20


class ShaderStage:
    """The flags of `GPUShaderStage`."""

    VERTEX = 0x1
    FRAGMENT = 0x2
    COMPUTE = 0x4


class MapMode:
    """The flags of `GPUMapMode`."""

    READ = 0x1
    WRITE = 0x2
