"""What is particular to lz4. test_decoders.py has the tests for every codec."""
import random
import subprocess

import pytest

from decoders import samples, trials
from decoders.references import decode_with_tool, lz4_frame, lz4_sequence
from decoders.trials import Trial
from qemu.boards import KIB, MIB

CORES = ["arm926", "arm1176", "cortex-a9"]  # one for each loop
NOISE = random.Random(1).randbytes(66 * KIB)
START = lz4_sequence(NOISE, 100)  # after which the NEON loops take over
END = lz4_sequence(NOISE[:500])


def test_stream_is_about_as_small_as_the_tools_best():
    kernel = samples.real_kernel()
    best = subprocess.run(["lz4", "-l", "-12"], input=kernel, capture_output=True, check=True)
    assert len(trials.encode("lz4", kernel)) < 1.002 * len(best.stdout)


def smallest_block_size(image):
    """By trying every match that the format and our rule on overlaps allow."""
    def length_bytes(value):
        return (value + 240) // 255

    def size_before(at):
        return min(size + at - start + length_bytes(at - start)
                   for start, size in arrivals.items() if start <= at)

    arrivals = {0: 0}  # the least size at each place where a match can end
    for at in range(len(image) - 11):
        before = size_before(at)
        for length in range(4, len(image) - 4 - at):
            source = image.find(image[at:at + length])
            if source == at:
                break
            if source + length <= at or length > 16:
                size = before + 3 + length_bytes(length - 4)
                arrivals[at + length] = min(size, arrivals.get(at + length, size))
    return 1 + size_before(len(image))


@pytest.mark.parametrize("seed", range(3))
def test_short_runs_get_the_smallest_parse(seed):
    """Their nearest matches overlap, and must not hide the far ones."""
    rng = random.Random(seed)
    image = b"".join(rng.randbytes(2) + rng.choice([b"m", b"mn"]) * rng.randint(3, 8)
                     for _ in range(60))
    assert len(trials.encode("lz4", image)) == len(lz4_frame(b"")) + smallest_block_size(image)


@pytest.mark.parametrize("size", [MIB + 3, 8 * MIB, 8 * MIB + 11])
def test_matches_stop_short_of_the_end_of_a_block(size):
    image = (b"abc" * size)[:size]
    stream = trials.encode("lz4", image)
    assert decode_with_tool("lz4", stream) == image
    trials.check_on_host("lz4", [Trial(f"{size} bytes", stream, image)])


def test_host_refuses_what_the_loops_would_get_wrong():
    """Otherwise `pack` would vouch for an image that does not boot."""
    def is_accepted(offset, length):
        stream = lz4_frame(START + lz4_sequence(b"", offset, length) + END)
        trial = Trial("", stream, bytes(len(NOISE) + 4 + length + 500))
        return trials.on_host("lz4", [trial])[0].is_accepted

    assert is_accepted(16, 16) and is_accepted(1, 17) and is_accepted(1, 65535)
    assert not (is_accepted(15, 16) or is_accepted(3, 4) or is_accepted(1, 65536))


def test_neon_loop_stops_short_of_the_last_sequence():
    """Which has no match. The longest short sequences go furthest between looks at the limit."""
    def trial(count):
        block = START + lz4_sequence(NOISE[:14], 300) * count + lz4_sequence(NOISE[:269])
        stream = lz4_frame(block, START + END)
        return Trial(f"{count} short sequences", stream, decode_with_tool("lz4", stream))

    cases = [trial(count) for count in range(300, 364)]  # more than a piece of input
    trials.check_on_core("lz4", "cortex-a9", cases, trials.on_host("lz4", cases))


def malformed():
    """Streams that do the most harm for their length, which random damage would seldom find."""
    def trial(name, block, size):
        return Trial(name, lz4_frame(block), bytes(size))

    for literals in (0, 8, 14, 32, 269):
        for length in (16, 18, 32, 33, 273, 274, 60000):
            flood = lz4_sequence(NOISE[:literals], 300, length)
            yield trial(f"too many of {literals} literals and a match of {length}",
                        START + flood * (60000 // len(flood)) + END, 102 * KIB + literals + length)
    for room in range(4, 24, 2):
        yield trial(f"the most output for each byte, and room for {room} KiB",
                    START + lz4_sequence(b"", 300, 32) * 3000 + END, len(NOISE) + room * KIB)
    for distance in (1, 65535 - 100, 65535):
        yield trial(f"a match {distance} before the start",
                    lz4_sequence(bytes(65535 - distance), 65535) + END, 200 * KIB)
    yield trial("a match before the start, after a short piece",
                lz4_sequence(b"a", 1, 60000) + lz4_sequence(bytes(300), 9) +
                lz4_sequence(b"", 65535) + END, 200 * KIB)
    for length in (19, 300):
        yield trial(f"{length} bytes at offset 0", START + lz4_sequence(b"", 0, length) + END,
                    200 * KIB)
    yield trial("endless match length", START + b"\x0f\x01\x00" + b"\xff" * 3000, MIB)
    yield trial("endless literal length", START + b"\xff" * 3000, MIB)
    yield trial("a block that ends with a match", START, len(NOISE) + 4)


@pytest.mark.parametrize("core", [None, *CORES])
def test_worst_streams_stay_in_the_buffers(core):
    cases = list(malformed())
    outcomes = ([pair[0] for pair in trials.on_core("lz4", core, cases)] if core
                else trials.on_host("lz4", cases))
    assert [case for case, outcome in zip(cases, outcomes) if outcome.is_accepted] == []
