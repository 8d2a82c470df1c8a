"""What is particular to dense. test_decoders.py has the tests for every codec."""
import hashlib
import lzma
import random
import struct
import subprocess

import pytest

from decoders import dense_reference, samples, toy_kernel, trials
from decoders.trials import CORE_CLASSES, Trial
from qemu import debian
from qemu.boards import KIB, MIB
from qemu.build import built


@pytest.fixture(scope="module")
def frozen():
    stream, size, digest = dense_reference.frozen()
    image, features = dense_reference.decode(stream)
    assert (len(image), hashlib.sha256(image).hexdigest()) == (size, digest)
    assert features >= dense_reference.FEATURES
    return Trial("frozen", stream, image)


@pytest.fixture(scope="module")
def frozen_v1():
    stream, size, digest = dense_reference.frozen("dense_v1")
    image = subprocess.run([built("codec-tool"), "dense-v1", "decode", str(size)], input=stream,
                           stdout=subprocess.PIPE, check=True).stdout
    assert hashlib.sha256(image).hexdigest() == digest
    return Trial("frozen by 0.1.0", stream, image)


def pack(image, *options):
    """With the packer, which is quicker than the sanitized tool, and proves what it writes."""
    return subprocess.run([built("piggy"), "pack", "-", "-o", "-", "--codec", "dense", "--format",
                           "stream", *options], input=image, stdout=subprocess.PIPE,
                          check=True).stdout


def sizes(stream, image):
    """By content: (packed, unpacked)."""
    lines = subprocess.run([built("codec-tool"), "dense", "sizes", str(len(image))], input=stream,
                           stdout=subprocess.PIPE, check=True).stdout.decode().splitlines()
    return {name: (int(packed), int(unpacked)) for name, packed, unpacked in map(str.split, lines)}


@pytest.mark.parametrize("core", CORE_CLASSES)
def test_released_stream_still_decodes(frozen, core):
    trials.check_on_core("dense", core, [frozen], trials.check_on_host("dense", [frozen]))


def test_stream_of_the_first_release_decodes_and_survives_damage(frozen_v1):
    whole, *damaged = trials.on_host("dense-v1", [frozen_v1, *samples.damaged(frozen_v1, 300)])
    assert whole.is_accepted and whole.is_image
    assert sum(outcome.is_accepted for outcome in damaged) < len(damaged) / 2


@pytest.mark.parametrize("core", ["sa1110", "cortex-a9"])
def test_every_feature_survives_damage(frozen, core):
    """Each run is checked to end within its buffers."""
    damaged = list(samples.damaged(frozen, 300))
    outcomes = trials.on_host("dense", damaged)
    outcomes += [outcome for pair in trials.on_core("dense", core, damaged) for outcome in pair]
    assert sum(outcome.is_accepted for outcome in outcomes) < len(outcomes) / 2


def test_encoder_follows_the_specification():
    for image in (samples.real_kernel()[-64 * KIB:], samples.thumb_code(1, 30001)):
        assert dense_reference.decode(trials.encode("dense", image))[0] == image


def test_encoder_finds_code_functions_and_names():
    image = toy_kernel.image(1)
    output, features = dense_reference.decode(pack(image, "--smallest"))
    assert output == image
    assert features >= {("name", 0), ("relative", 0), ("relative", 1), ("mode", 7), ("waits", 6),
                        *(("literal", kind) for kind in dense_reference.OPERAND_OF)}


def test_smallest_is_smaller():
    kernel = samples.real_kernel()
    assert len(pack(kernel, "--smallest")) < len(pack(kernel))


def test_tokens_carry_over_from_batch_to_batch():
    image = debian.image("marvell")[:MIB]
    trial = Trial("batches", pack(image), image)
    assert ("later batch", True) in dense_reference.decode(trial.stream)[1]
    trials.check_on_core("dense", "cortex-a9", [trial], trials.check_on_host("dense", [trial]))


def test_sizes_say_where_the_bytes_go():
    noise = random.Random(1).randbytes(64 * KIB)
    image = toy_kernel.image(1)[:-36] + noise
    stream = pack(image)
    found = sizes(stream, image)
    assert [sum(column) for column in zip(*found.values())] == [len(stream), len(image)]
    assert found["stored"] == pytest.approx((len(noise), len(noise)), abs=KIB)
    assert all(0 < found[name][0] < found[name][1] / 2 for name in ("code", "data", "strings"))


def test_search_for_names_is_not_quadratic():
    """Each word could be the count of a list of names, which the words after it seem to hold.

    A search without a bound takes 2^34 steps here, and so meets the limit on processor time.
    """
    toy = toy_kernel.image(1)
    pieces = toy[toy.index(b"?\0\1\0\2\0"):]
    image = 300000 * struct.pack("<I", 0x00030303) + pieces
    subprocess.run(["prlimit", "--cpu=10", built("piggy"), "pack", "-", "-o", "-", "--format",
                    "stream"], input=image, stdout=subprocess.DEVNULL, check=True)


@pytest.mark.parametrize("kind", [2, 127])
def test_unknown_kind_of_part_is_refused(kind):
    def stored(kind):
        return Trial(f"kind {kind}", struct.pack("<2H2sH", kind << 9, 1, b"ab", 0), b"ab")

    known, unknown = trials.on_host("dense", [stored(0), stored(kind)])
    assert known.is_accepted and known.is_image and not unknown.is_accepted


def test_compressed_data_inside_a_kernel_hardly_grows():
    kernel = samples.real_kernel()
    archive = lzma.compress(random.Random(1).randbytes(MIB), preset=0)
    assert len(pack(kernel + archive)) < len(pack(kernel)) + 1.001 * len(archive)


def test_repeated_noise_is_matched():
    noise = random.Random(1).randbytes(100001)
    assert len(pack(2 * noise)) < 1.05 * len(noise)


@pytest.mark.parametrize("size", [1, 1000, 100001])
def test_noise_grows_by_seven_bytes_at_most(size):
    assert len(pack(random.Random(size).randbytes(size))) <= size + 7


def test_image_of_two_parts_round_trips():
    toy = toy_kernel.image(2)
    image = toy + bytes(32 * MIB - len(toy) - 1000) + toy
    assert len(pack(image)) < 2 * len(toy)


@pytest.mark.exhaustive
def test_models_that_outgrow_the_workspace_are_trimmed_rather_than_stored():
    """Two kernels and Thumb code in one part need more tables than fit."""
    image = debian.image("armmp") + debian.image("marvell") + samples.thumb_code(1, 2 * MIB)
    assert len(pack(image)) < len(image) / 3
