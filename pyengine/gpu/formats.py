"""What a texture format's texels take in memory."""

from typing import NamedTuple


class Block(NamedTuple):
    """The texels that are stored together: one, unless the format is compressed."""

    width: int
    height: int
    size_bytes: int


def _formats() -> dict[str, Block]:
    blocks = {}
    for channels in ("r", "rg", "rgba"):
        for bits, kinds in (
            (8, "unorm snorm uint sint"),
            (16, "unorm snorm uint sint float"),
            (32, "uint sint float"),
        ):
            for kind in kinds.split():
                blocks[f"{channels}{bits}{kind}"] = Block(1, 1, len(channels) * bits // 8)
    # How depth is laid out is the driver's choice. These are the least that it can take.
    for side, size_bytes, names in (
        (1, 1, "stencil8"),
        (1, 2, "depth16unorm"),
        (1, 4, "depth24plus depth24plus-stencil8 depth32float"),
        (1, 5, "depth32float-stencil8"),
        (1, 4, "bgra8unorm rgb9e5ufloat rgb10a2uint rgb10a2unorm rg11b10ufloat"),
        (4, 8, "bc1-rgba-unorm bc4-r-unorm bc4-r-snorm etc2-rgb8unorm etc2-rgb8a1unorm"),
        (4, 8, "eac-r11unorm eac-r11snorm"),
        (4, 16, "bc2-rgba-unorm bc3-rgba-unorm bc5-rg-unorm bc5-rg-snorm bc7-rgba-unorm"),
        (4, 16, "bc6h-rgb-ufloat bc6h-rgb-float etc2-rgba8unorm eac-rg11unorm eac-rg11snorm"),
    ):
        blocks |= dict.fromkeys(names.split(), Block(side, side, size_bytes))
    for shape in "4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12".split():  # noqa: SIM905
        width, height = map(int, shape.split("x"))
        blocks[f"astc-{shape}-unorm"] = Block(width, height, 16)
    with_srgb = ("rgba8unorm", "bgra8unorm", "bc1", "bc2", "bc3", "bc7", "etc2", "astc")
    return blocks | {f"{n}-srgb": block for n, block in blocks.items() if n.startswith(with_srgb)}


FORMATS = _formats()
