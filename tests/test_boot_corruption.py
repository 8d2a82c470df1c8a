"""Seeded damage to the file, of the kinds that flash and transfers do. No damaged kernel runs."""
import random
import struct
from itertools import pairwise

import pytest
from booting import boot
from conftest import CODECS
from inputs import word_at

from qemu.boards import CORES, MIB
from qemu.layout import Layout
from qemu.machine import MachineEnded
from qemu.runner import FILL

CASES, QUICK_CASES, BATCH = 1000, 100, 20
SECTOR = 512
CORE_CLASSES = ["sa1110", "arm926", "arm1176", "cortex-a9", "cortex-a9-no-neon", "cortex-a15-hyp"]


def regions(data):
    """The stub's code, descriptor, overlay and payload, as docs/format.md locates them."""
    code, descriptor = struct.unpack_from("<2I", data, data.index(b"PIGY") + 4)
    payload, overlay = (word_at(data, descriptor + offset) for offset in (0x0C, 0x30))
    return [range(*ends) for ends in pairwise([code, descriptor, overlay, payload, len(data)])]


def flip(data, span, rng):
    data[rng.choice(span)] ^= 1 << rng.randrange(8)


def flip_two(data, span, rng):
    flip(data, span, rng)
    flip(data, span, rng)


def flip_two_top_bits(data, span, rng):
    """A plain sum of words misses this."""
    for at in rng.sample(span[3::4], 2):
        data[at] ^= 0x80


def overwrite(data, span, rng, new):
    at = rng.choice(span)
    data[at:at + len(new)] = new[:len(data) - at]


def burst(data, span, rng):
    overwrite(data, span, rng, rng.randbytes(rng.randrange(2, 32)))


def erase_page(data, span, rng):
    overwrite(data, span, rng, bytes([rng.choice([0, 0xFF])]) * 2048)


def cut(data, span, rng):
    overwrite(data, span, rng, bytes([rng.choice([0, 0xFF, FILL])]) * len(data))


def swap_sectors(data, span, rng):
    a = rng.choice(span) // SECTOR * SECTOR
    b = rng.randrange(a // SECTOR, len(data) // SECTOR + 1) * SECTOR
    if a >= span.start and b + SECTOR <= len(data):
        data[a:a + SECTOR], data[b:b + SECTOR] = data[b:b + SECTOR], data[a:a + SECTOR]


KINDS = [flip, flip_two, flip_two_top_bits, burst, erase_page, cut, swap_sectors]


def random_layout(rng):
    return Layout(CORES[rng.choice(CORE_CLASSES)], load=rng.choice([0x8000, 4 * MIB]))


@pytest.mark.boards
@pytest.mark.parametrize("first", [
    pytest.param(first, marks=[pytest.mark.exhaustive] * (first >= QUICK_CASES))
    for first in range(0, CASES, BATCH)])
def test_damage_to_the_piggy_data_is_reported(zimage, first):
    for seed in range(first, first + BATCH):
        rng = random.Random(seed)
        whole = zimage(codec=CODECS[seed % len(CODECS)]).read_bytes()
        _, descriptor, overlay, payload = regions(whole)
        data = bytearray(whole)
        while data == whole:
            span, kind = rng.choice([descriptor, overlay, *[payload] * 3]), rng.choice(KINDS)
            kind(data, span, rng)
        print(f"seed {seed}: {kind.__name__} in {span}")
        boot(data, random_layout(rng)).assert_refused("damaged")


@pytest.mark.exhaustive
def test_flip_in_each_byte_of_the_descriptor_is_reported(zimage):
    """Also in the bytes that name a console or a register to write, which the stub acts on."""
    write = f"--write-reg={Layout().board.uart.address:#x}={ord('!')}"
    whole, rng = zimage("--console=semihosting", write).read_bytes(), random.Random(0)
    for at in regions(whole)[1]:
        data = bytearray(whole)
        flip(data, [at], rng)
        print(f"offset {at:#x}")
        result = boot(data)
        result.assert_refused("stub damaged")
        assert "!" not in result.run.console


@pytest.mark.parametrize("trials", [30, pytest.param(300, marks=pytest.mark.exhaustive)])
def test_flip_in_the_stubs_code_is_reported_wherever_it_can_still_run(zimage, trials):
    """Only the code that checks and prints cannot vouch for itself."""
    whole, rng, reported = zimage().read_bytes(), random.Random(0), 0
    for _ in range(trials):
        data = bytearray(whole)
        flip(data, regions(whole)[0], rng)
        try:
            result = boot(data, random_layout(rng), cpu_seconds=1)
        except MachineEnded:  # wild code can upset QEMU
            continue
        if result.report:
            result.assert_arrived()
        reported += bool(result.run.complaint)
    print(f"{reported} of {trials} reported")
    assert reported >= trials // 2
