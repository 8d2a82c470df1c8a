"""The xz encoder's choices, and the stub's assembly against streams that liblzma made."""
import lzma
import random
import struct
import subprocess

import pytest

from booting import boot
from qemu.boards import CORES
from qemu.layout import Layout

ARM, THUMB, LZMA2 = lzma.FILTER_ARM, lzma.FILTER_ARMTHUMB, lzma.FILTER_LZMA2
TEXT_OFFSET = 0x8000
HEADERS_SIZE, FIRST_FILTER = 24, 14
LAYOUT = Layout(board=CORES["arm926"])


def every_symbol(seed, size):
    """Literals, and copies of every length class from near, far and repeated distances."""
    rng = random.Random(seed)
    data = bytearray(rng.randbytes(16))
    recent = [1, 2, 3, 4]
    while len(data) < size:
        data += rng.randbytes(rng.choice([0, 1, 1, 3]))
        if rng.random() < 0.3:
            data.append(data[-recent[-1]] ^ (1 << rng.randrange(8)))
        if rng.random() < 0.4:
            distance = rng.choice(recent[-4:])
        else:
            distance = rng.randint(1, min(len(data), 2 << rng.randrange(20)))
        recent.append(distance)
        for _ in range(rng.randint(1, rng.choice([3, 3, 9, 9, 17, 40, 600]))):
            data.append(data[-distance])
    return bytes(data[:size])


def arm_call(offset):
    return struct.pack("<I", 0xEB000000 | (offset - 8) >> 2 & 0xFFFFFF)


def thumb_call(offset):
    halfwords = (offset - 4) >> 1
    return struct.pack("<HH", 0xF000 | halfwords >> 11 & 0x7FF, 0xF800 | halfwords & 0x7FF)


CALLS = {ARM: (arm_call, 4), THUMB: (thumb_call, 2)}


def code(branch_filter, size):
    """Calls to a few functions, at every alignment that the instruction set has."""
    call, width = CALLS[branch_filter]
    rng = random.Random(size)
    others = [rng.randbytes(width) for _ in range(50)]
    functions = [rng.randrange(-1 << 21, 1 << 21, 4) for _ in range(20)]
    data = bytearray()
    while len(data) < size:
        data += call(rng.choice(functions) - len(data))
        data += b"".join(rng.choices(others, k=rng.randrange(7)))
    return bytes(data[:size])


def compress(image, branch_filter=None, container=lzma.FORMAT_XZ, **options):
    filters = [{"id": branch_filter}] if branch_filter else []
    return lzma.compress(image, container,
                         filters=[*filters, {"id": LZMA2, "dict_size": 1 << 20, **options}])


@pytest.fixture
def pack(piggy, tmp_path):
    """pack(IMAGE, OPTION..., stream=, status=) gives the output, or else the message."""
    def run(image, *options, stream=None, status=0):
        (tmp_path / "Image").write_bytes(image)
        if stream is not None:
            (tmp_path / "stream").write_bytes(stream)
            options += ("--stream", tmp_path / "stream")
        done = piggy("pack", tmp_path / "Image", "-o", "-", "--codec", "xz", "--bss-size", 0,
                     "--text-offset", TEXT_OFFSET, *options, status=status, text=False)
        return done.stderr.decode() if status else done.stdout
    return run


def assert_stub_decodes(zimage, image):
    zreladdr = LAYOUT.address(TEXT_OFFSET)
    run = boot(zimage, LAYOUT, stop_at=zreladdr).run
    assert run.outcome == "reached", run.complaint
    assert run.read(zreladdr, len(image)) == image


@pytest.mark.parametrize("branch_filter", [ARM, THUMB])
def test_code_gets_its_own_filter_and_xz_reads_it(pack, branch_filter):
    image = code(branch_filter, 200_000)
    stream = pack(image, "--format", "stream")
    assert stream[FIRST_FILTER] == branch_filter
    assert subprocess.run(["xz", "-d"], input=stream, capture_output=True,
                          check=True).stdout == image


def test_data_that_a_filter_would_spoil_gets_none(pack):
    rng = random.Random(1)
    lookalikes = [call(rng.randrange(1 << 20)) for call in (arm_call, thumb_call) * 8]
    image = b"".join(rng.choices(lookalikes, k=20_000))
    assert pack(image, "--format", "stream")[FIRST_FILTER] == LZMA2


def test_code_after_much_data_is_noticed(pack):
    image = bytes(2 << 20) + code(THUMB, 400_000)
    assert pack(image, "--format", "stream")[FIRST_FILTER] == THUMB


@pytest.mark.parametrize("lc, lp, pb", [(0, 0, 0), (4, 0, 1), (0, 4, 4), (3, 1, 2), (2, 2, 2),
                                        (1, 3, 3)])
def test_every_symbol_under_any_contexts(pack, lc, lp, pb):
    image = every_symbol(seed=f"{lc}{lp}{pb}", size=600_000 + pb)
    assert_stub_decodes(pack(image, stream=compress(image, lc=lc, lp=lp, pb=pb)), image)


def test_stored_chunks_between_coded_ones(pack):
    noise = random.Random(1).randbytes(300_001)
    image = noise[:150_000] + every_symbol(1, 100_000) + noise + every_symbol(2, 100_000)
    assert_stub_decodes(pack(image, stream=compress(image)), image)


def test_positions_count_from_a_dictionary_reset(pack):
    first, second = every_symbol(1, 10_001), every_symbol(2, 10_000)
    stream = (compress(first)[:HEADERS_SIZE] + compress(first, container=lzma.FORMAT_RAW)[:-1]
              + compress(second, container=lzma.FORMAT_RAW, lc=1, lp=3, pb=4))
    assert_stub_decodes(pack(first + second, stream=stream), first + second)


@pytest.mark.parametrize("branch_filter", [ARM, THUMB])
@pytest.mark.parametrize("kept", [2, 3, 4])
def test_a_call_cut_by_the_end_is_left_alone(pack, branch_filter, kept):
    # The last copy overshoots, and so writes the rest of the call just past the output.
    ending = random.Random(1).randbytes(40) + CALLS[branch_filter][0](0x1234)
    image = bytearray(code(branch_filter, 20_000) + ending * 2)
    filtered = lzma.decompress(compress(image, branch_filter, lzma.FORMAT_RAW), lzma.FORMAT_RAW,
                               filters=[{"id": LZMA2}])
    image[-4:] = filtered[-len(ending) - 4:][:4]
    image = bytes(image[:len(image) - 4 + kept])
    assert_stub_decodes(pack(image, stream=compress(image, branch_filter)), image)


def test_a_filter_that_the_stub_lacks_is_refused(pack):
    image = every_symbol(1, 10_000)
    assert "decode" in pack(image, stream=compress(image, lzma.FILTER_X86), status=1)
