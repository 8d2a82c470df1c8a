"""The standard codecs' own tools, and streams that our encoders would never write."""
import lzma
import random
import struct
import subprocess
import zlib

from decoders.samples import EDGES, repeat
from decoders.trials import Trial

TOOLS = {"gzip": "gzip", "lz4": "lz4", "xz": "xz"}


def decode_with_tool(codec, stream):
    return subprocess.run([TOOLS[codec], "-dc"], input=stream, capture_output=True, timeout=300,
                          check=True).stdout


def _gzip(images):
    settings = [(0, 15, 8, zlib.Z_DEFAULT_STRATEGY), (1, 9, 1, zlib.Z_DEFAULT_STRATEGY),
                (9, 15, 9, zlib.Z_DEFAULT_STRATEGY), (6, 12, 4, zlib.Z_FILTERED),
                (6, 15, 9, zlib.Z_HUFFMAN_ONLY), (6, 15, 8, zlib.Z_RLE), (9, 15, 8, zlib.Z_FIXED)]
    rng = random.Random(1)
    for name, image in images.items():
        for level, window, memory, strategy in settings:
            packer = zlib.compressobj(level, zlib.DEFLATED, 16 + window, memory, strategy)
            cut = rng.randrange(len(image))  # a flush there adds an empty stored block
            stream = (packer.compress(image[:cut]) + packer.flush(zlib.Z_SYNC_FLUSH)
                      + packer.compress(image[cut:]) + packer.flush())
            yield Trial(f"{name}, by zlib {level, window, memory, strategy}", stream, image)


def _xz(images):
    contexts = [(lc, lp, pb) for lc in range(5) for lp in range(5 - lc) for pb in range(5)]
    rng = random.Random(1)
    for name, image in images.items():
        for branches in ([], [{"id": lzma.FILTER_ARM}], [{"id": lzma.FILTER_ARMTHUMB}]):
            options = dict(zip(("lc", "lp", "pb"), rng.choice(contexts)),
                           preset=rng.choice([0, 6]), dict_size=rng.choice([4096, 1 << 20]))
            stream = lzma.compress(image, check=lzma.CHECK_CRC32,
                                   filters=[*branches, {"id": lzma.FILTER_LZMA2, **options}])
            yield Trial(f"{name}, by liblzma {branches} {options}", stream, image)


def lz4_sequence(literals, offset=None, length=4):
    """The last one of a block has no offset."""
    def length_bytes(value):
        return b"" if value < 15 else b"\xff" * ((value - 15) // 255) + bytes([(value - 15) % 255])

    match = b"" if offset is None else struct.pack("<H", offset) + length_bytes(length - 4)
    token = min(len(literals), 15) << 4 | min(length - 4, 15)
    return bytes([token]) + length_bytes(len(literals)) + literals + match


def lz4_frame(*blocks):
    return struct.pack("<I", 0x184C2102) + b"".join(struct.pack("<I", len(block)) + block
                                                    for block in blocks)


def _lz4_block(rng, size):
    """Random sequences, with the lengths and offsets at which the decoder changes its ways."""
    most_literals, rare = rng.choice([3, 9, 20]), rng.choice([0, 0.02, 0.3])
    lengths = [*range(4, 40), *EDGES[1:], 269, 270, 271, 275, 525, 529, 5000]
    image = bytearray(rng.randbytes(20))
    block = bytearray(lz4_sequence(bytes(image), 20))
    repeat(image, 20, 4)
    while len(image) < size:
        count = rng.choice(lengths) if rng.random() < rare else rng.randint(0, most_literals)
        length = rng.choice(lengths) if rng.random() < rare else rng.randint(4, 18)
        nearest = rng.choice([1, length - 1, length, length])
        literals = rng.randbytes(count)
        image += literals
        offset = min(len(image), rng.choice([nearest, nearest + rng.randrange(70),
                                             rng.randint(nearest, 65535), 65535]))
        block += lz4_sequence(literals, offset, length)
        repeat(image, offset, length)
    last = rng.randbytes(rng.choice([12, 15, 400]))
    return block + lz4_sequence(last), image + last


def _lz4(images):
    for name, image in images.items():
        done = subprocess.run(["lz4", "-l", "-9"], input=image, capture_output=True, check=True)
        yield Trial(f"{name}, by lz4", done.stdout, image)
    for seed in range(24):
        rng = random.Random(seed)
        blocks = [_lz4_block(rng, size) for size in rng.choice([[150000], [90000, 1, 50000]])]
        stream = lz4_frame(*(block for block, _ in blocks))
        image = b"".join(image for _, image in blocks)
        assert decode_with_tool("lz4", stream) == image
        yield Trial(f"random sequences {seed}", stream, image)


def foreign_trials(codec, images):
    maker = {"gzip": _gzip, "lz4": _lz4, "xz": _xz}.get(codec)
    return list(maker(images)) if maker else []
