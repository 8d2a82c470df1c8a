"""Seeded inputs for every codec, and damage for their streams."""
import random
import struct
from dataclasses import replace

from qemu import debian
from qemu.boards import KIB, MIB

# Lengths and distances at which some format or some copy loop changes its ways.
EDGES = [edge + step for edge in (4, 8, 16, 19, 32, 64, 128, 258, 273) for step in (-1, 0, 1)]
FAR_EDGES = [edge + step for edge in (4096, 32768, 65536) for step in (-1, 0, 1)]


def repeat(data, distance, length):
    """Appends a match, which may overlap itself."""
    data += (data[-distance:][:length] * (length // distance + 1))[:length]


def copies(seed, size, most_literals):
    """Literals and matches of all lengths and distances."""
    rng = random.Random(seed)
    data = bytearray(rng.randbytes(1))
    while len(data) < size:
        is_rare = rng.random() < 0.04
        data += rng.randbytes(rng.choice(EDGES) if is_rare else rng.randint(0, most_literals))
        distance = rng.choice([rng.randint(1, 40), rng.randint(1, 3000), rng.randint(1, 70000),
                               rng.choice(EDGES + FAR_EDGES)])
        length = rng.choice(EDGES) if rng.random() < 0.1 else rng.randint(2, 12)
        repeat(data, min(distance, len(data)), length)
    return bytes(data[:size])


def patterns(seed):
    """Every short period, at every alignment."""
    rng = random.Random(seed)
    return b"".join((rng.randbytes(period) * 700)[:period + rng.choice(EDGES + [600])]
                    for _ in range(30) for period in range(1, 41))


def skewed(seed, size):
    """Few matches, and bytes whose Huffman codes are as uneven as they can be."""
    weights = [max(0.62 ** rank, 1e-5) for rank in range(256)]
    return bytes(random.Random(seed).choices(range(256), weights, k=size))


def thumb_code(seed, size):
    """Halfwords from a small vocabulary, and calls of a few functions."""
    rng = random.Random(seed)
    common = [struct.pack("<H", rng.randrange(0xE000)) for _ in range(40)] + [b"\x70\x47"]
    wide = [struct.pack("<2H", 0xF8D0 + i % 8, rng.randrange(0x8000)) for i in range(20)]
    functions = [rng.randrange(size // 2) for _ in range(30)]
    code = bytearray()
    while len(code) < size:
        code += b"".join(rng.choices(common + wide, k=rng.randint(0, 8)))
        jump = rng.choice(functions) - len(code) // 2 - 2
        code += struct.pack("<2H", 0xF000 | jump >> 11 & 0x7FF, 0xF800 | jump & 0x7FF)
    return bytes(code[:size])


def real_kernel():
    """The start of Debian's ARMv5 kernel, and slices of its tables and strings."""
    image = debian.image("marvell")
    starts = range(len(image) // 2 & -4096, len(image), 256 * KIB)
    return image[:160 * KIB] + b"".join(image[start:start + 8 * KIB] for start in starts)


def images():
    noise = random.Random(1).randbytes(70001)
    kernel = real_kernel()
    return {
        **{f"{size} zeros": bytes(size) for size in (1, 12, 13, MIB + 3)},
        **{f"{size} random bytes": noise[:size] for size in (2, 3, 4, 5, 15, 270, len(noise))},
        "ones": b"\xff" * (130 * KIB + 1),
        "short copies": copies(2, 200 * KIB + 1, 4),
        "copies among literals": copies(3, 200 * KIB + 2, 30),
        "patterns": patterns(4),
        "skewed bytes": skewed(5, 60001),
        "zeros, then noise": bytes(100 * KIB) + noise,  # the greatest lead
        "noise, then zeros": noise + bytes(100 * KIB),
        "Thumb-2 code": thumb_code(6, 140 * KIB + 2),
        "a kernel": kernel,
        "a cut kernel": kernel[:4099],
        "a big-endian kernel": struct.pack(">8192I", *struct.unpack_from("<8192I", kernel)),
    }


def damaged(trial, count):
    """Seeded variants of a trial. A third of the damage falls on headers and tables."""
    rng = random.Random(trial.name)
    stream, image = trial.stream, trial.image
    yield replace(trial, name=f"{trial}, no stream", stream=b"")
    for size in (1, len(image) // 2, len(image) - 1, len(image) + 1):
        yield replace(trial, name=f"{trial}, taken for {size} bytes", image=(image + b"\0")[:size])
    for index in range(count):
        at = rng.randrange(len(stream) if index % 3 else min(len(stream), rng.choice([16, 400])))
        size = rng.choice([2, 16, 512, 4096, len(stream)])
        how, patch = rng.choice([
            *3 * [("a bit flipped", bytes([stream[at] ^ 1 << rng.randrange(8)]))],
            (f"{size} zeros", bytes(size)),
            (f"{size} ones", b"\xff" * size),
            (f"{size} random bytes", rng.randbytes(size)),
            (f"{size} stale bytes", stream[rng.randrange(len(stream)):][:size]),
            ("cut", None)])
        broken = stream[:at] + (patch + stream[at + len(patch):] if patch else b"")
        if broken[:len(stream)] != stream:
            yield replace(trial, name=f"{trial}, {how} at {at}", stream=broken[:len(stream)])
