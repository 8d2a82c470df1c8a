"""What is particular to lz4. test_decoders.py has the tests for every codec."""
import random
import subprocess

import pytest

from decoders import samples, trials
from decoders.references import decode_with_tool, lz4_frame, lz4_sequence
from decoders.trials import Trial
from qemu.boards import KIB, MIB

ARMV7 = trials.V5 | trials.UNALIGNED | trials.V7
# The choices of loop that no class of core makes: Cortex-A8 r1's, and NEON's with no scout.
A7_IN_SVC = "cortex-a7,has_el2=off"  # in Hyp mode, the rig's MMU would be off
OTHER_CLASSES = {"cortex-a8": ARMV7, A7_IN_SVC: ARMV7 | trials.PRELOAD | trials.NEON}
CORES = ["arm926", "cortex-a8", "cortex-a9,neon=off", "cortex-a9"]  # one for each loop
NOISE = random.Random(1).randbytes(66 * KIB)
START = lz4_sequence(NOISE, 100)  # after which the NEON loop takes over
END = lz4_sequence(NOISE[:500])
LONG_END = lz4_sequence(NOISE[:20 * KIB])  # keeps the NEON loop from giving way before it


@pytest.fixture(autouse=True)
def other_classes(monkeypatch):
    for core, features in OTHER_CLASSES.items():
        monkeypatch.setitem(trials.CORE_CLASSES, core, features)


def whole(name, *blocks):
    stream = lz4_frame(*blocks)
    return Trial(name, stream, decode_with_tool("lz4", stream))


def test_stream_is_about_as_small_as_the_tools_best():
    kernel = samples.real_kernel()
    best = subprocess.run(["lz4", "-l", "-12"], input=kernel, capture_output=True, check=True)
    assert len(trials.encode("lz4", kernel)) < 1.0003 * len(best.stdout)


def smallest_block_size(image):
    """By trying every match that the format allows."""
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
            size = before + 3 + length_bytes(length - 4)
            arrivals[at + length] = min(size, arrivals.get(at + length, size))
    return 1 + size_before(len(image))


@pytest.mark.parametrize("seed", range(3))
def test_short_runs_get_the_smallest_parse(seed):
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


def test_of_equal_sources_the_parse_avoids_one_that_was_just_written():
    word = NOISE[:8]
    image = word + NOISE[100:300] + word + NOISE[400:410] + word + NOISE[500:520]
    assert trials.encode("lz4", image).endswith(
        lz4_sequence(NOISE[400:410], 226, 8) + lz4_sequence(NOISE[500:520]))


@pytest.mark.parametrize("core", [*CORES, A7_IN_SVC])
def test_every_overlap_is_copied_right(core):
    """After each kind of literals, since the loops reach a match by a way for each."""
    def sequences(literals):
        return b"".join(lz4_sequence(NOISE[length:length + literals], offset, length) +
                        lz4_sequence(NOISE[offset:offset + 14], 5000, 16)
                        for offset in range(1, 35)
                        for length in (*range(4, 35), 273, 274, 600))

    cases = [whole(f"{literals} literals", START + sequences(literals) + LONG_END)
             for literals in (0, 14, 15, 33, 270)]
    cases.append(whole("a very long run", START + lz4_sequence(b"", 1, 300000) + LONG_END))
    trials.check_on_core("lz4", core, cases, trials.check_on_host("lz4", cases))


def test_neon_loop_stops_short_of_the_last_sequence():
    """Which has no match. The longest short sequences go furthest between looks at the limit."""
    def trial(count):
        block = START + lz4_sequence(NOISE[:14], 300) * count + lz4_sequence(NOISE[:269])
        return whole(f"{count} short sequences", block, START + END)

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
    for length in (4, 19, 300):  # with the right size, so that only the offset is wrong
        yield trial(f"{length} bytes at offset 0", START + lz4_sequence(b"", 0, length) + LONG_END,
                    len(NOISE) + 4 + length + 20 * KIB)
    yield trial("endless match length", START + b"\x0f\x01\x00" + b"\xff" * 3000, MIB)
    yield trial("endless literal length", START + b"\xff" * 3000, MIB)
    yield trial("a block that ends with a match", START, len(NOISE) + 4)


@pytest.mark.parametrize("core", [None, *CORES])
def test_worst_streams_stay_in_the_buffers(core):
    cases = list(malformed())
    outcomes = ([pair[0] for pair in trials.on_core("lz4", core, cases)] if core
                else trials.on_host("lz4", cases))
    assert [case for case, outcome in zip(cases, outcomes) if outcome.is_accepted] == []
