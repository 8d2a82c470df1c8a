"""The stub keeps the rules that QEMU forgives, and the checker notices when it does not."""
import random
import struct
import subprocess
from dataclasses import replace

import pytest
from checking import check
from conftest import CODECS

from qemu import debian, entry, sample
from qemu.boards import CORES, KIB, MIB
from qemu.build import built
from qemu.handoff import device_tree
from qemu.layout import Layout

FAMILIES = ["sa1110", "ti925t", "pxa270", "arm926", "arm1136", "arm1176", "cortex-a8", "cortex-a9",
            "cortex-a15", "cortex-a15-hyp"]
RAM = 4 * MIB
BRANCH_TO_NEXT = 0xEAFFFFFF


def all_in_the_way(core, state=entry.CLEAN):
    """The zImage is at zreladdr, the tree in the first page tables and the initrd in the bss."""
    return Layout(CORES[core], RAM, load=0x8000, handoff_at=0x4004, initrd_at=0x48001, state=state)


def assert_all_moved(result):
    result.assert_faultless()
    result.boot.assert_arrived()
    assert all(map(result.plan.sources, ("DTB", "initrd", "payload")))


@pytest.mark.parametrize("core", FAMILIES)
def test_every_codec_on_every_family(zimage, codec, core):
    assert_all_moved(check(zimage(codec=codec).read_bytes(), all_in_the_way(core)))


@pytest.mark.parametrize("core, state", [
    *((core, "CACHES_ON") for core in FAMILIES), ("arm926", "ALIGNMENT_CHECKED"),
    ("arm1176", "ALIGNMENT_CHECKED"), ("cortex-a9-no-neon", "ALIGNMENT_CHECKED"),
    ("cortex-a7", "CACHES_ON_LPAE"), ("max", "AFTER_KEXEC"), ("cortex-a15", "AFTER_LPAE_KEXEC")])
def test_states_that_loaders_leave(zimage, core, state):
    layout = all_in_the_way(core, getattr(entry, state))
    assert_all_moved(check(zimage(codec="lz4").read_bytes(), layout))


@pytest.mark.parametrize("core", ["cortex-a9-no-neon", "max"])
def test_codec_on_other_cores(zimage, codec, core):
    """Nothing moves here, and the file is aligned to no more than a word."""
    layout = Layout(CORES[core], RAM, load=2 * MIB + 4, handoff_at=3 * MIB, initrd_at=None)
    result = check(zimage(codec=codec).read_bytes(), layout)
    result.assert_faultless()
    assert not result.plan.sources()


def varied_image(size):
    """Pieces of two real kernels, Thumb-2 code, noise and zeros: far more of a decoder's paths."""
    def pieces(image):
        return b"".join(image[start:start + size // 32]
                        for start in range(0, len(image), len(image) // 64 * 4))
    return (struct.pack("<I", BRANCH_TO_NEXT) + pieces(debian.image("armmp"))[4:]
            + pieces(debian.image("marvell")) + sample.image("thumb2")[:size // 4]
            + random.Random(1).randbytes(70 * KIB) + bytes(70 * KIB + 1))


@pytest.mark.parametrize("size", [256 * KIB, pytest.param(4 * MIB, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("core", ["sa1110", "arm926", "arm1136", "cortex-a9"])
def test_decoders_on_real_kernels(once, packed, codec, core, size):
    source = once(("varied", size), lambda path: path.write_bytes(varied_image(size)))
    data = packed(source, codec, "--text-offset", sample.TEXT_OFFSET, "--bss-size", 0).read_bytes()
    layout = Layout(CORES[core], 16 * MIB, load=0x10000, handoff_at=0x100, initrd_at=None)
    result = check(data, layout, image=source.read_bytes())
    assert not result.verdict.breaches and result.verdict.has_entered_kernel
    assert result.boot.run.outcome == "reached"


def with_two_work_areas(zimage, core, codec):
    """Only the Image's place is free at first: the loader's tree fills RAM past the file."""
    layout = Layout(CORES[core], 2 * MIB, load=0x8000 + len(sample.image()), initrd_at=None)
    data = zimage("--trailing-dtb", "always", codec=codec).read_bytes()
    data += device_tree(layout.board, [])
    handoff_at = (layout.load + len(data) + 7) & -8
    tree = bytearray(layout.handoff_bytes().ljust(layout.ram_size - handoff_at, b"\0"))
    struct.pack_into(">I", tree, 4, len(tree))
    return data, replace(layout, handoff_at=handoff_at, handoff=bytes(tree))


@pytest.mark.parametrize("core", FAMILIES)
def test_two_work_areas(zimage, core):
    codec = CODECS[FAMILIES.index(core) % len(CODECS)]
    result = check(*with_two_work_areas(zimage, core, codec))
    result.assert_faultless(cached_phases=2)
    assert result.boot.report.text("bootargs") == Layout().bootargs


@pytest.mark.parametrize("core", ["pxa270", "arm1136", "cortex-a15"])
def test_atags_merged_into_an_appended_tree(zimage, core):
    layout = replace(all_in_the_way(core), atags=True, handoff_at=0x100)
    result = check(zimage(codec="lz4").read_bytes() + device_tree(layout.board, []), layout)
    result.assert_faultless()
    result.boot.assert_initrd_arrived()


def test_memory_that_firmware_hides_is_not_mapped(zimage, codec):
    """A speculative read of it could trap. It lies in the section that would be used next."""
    hidden = range(MIB + 512 * KIB, MIB + 516 * KIB)
    layout = replace(all_in_the_way("cortex-a15"), ram_size=8 * MIB, initrd=bytes(700 * KIB))
    layout = replace(layout, more=f"""reserved-memory {{
        #address-cells = <1>; #size-cells = <1>; ranges;
        secure {{ reg = <{layout.address(hidden.start)} {len(hidden)}>; no-map; }}; }};""")
    ram = layout.addresses([range(hidden.start), range(hidden.stop, layout.ram_size)])
    check(zimage(codec=codec).read_bytes(), layout, ram=ram).assert_faultless()


def test_nothing_is_read_past_the_end_of_ram(zimage, codec):
    """There, a real bus may never answer. The stub does look for the header of an appended tree."""
    data = zimage(codec=codec).read_bytes()
    layout = Layout(CORES["cortex-a9"], RAM, RAM - len(data) - 40, 2 * MIB, initrd_at=None)
    check(data, layout).assert_faultless()


# Instructions as (word, mask).
def cp15(crn, crm, opcode2, read=False):
    return 0x0E000F10 | read << 20 | crn << 16 | opcode2 << 5 | crm, 0x0FFF0FFF


NOP = 0xE1A00000
DSB, ISB = (0xF57FF04F, 0xFFFFFFFF), (0xF57FF06F, 0xFFFFFFFF)
DRAIN, FLUSH_PREFETCH = cp15(7, 10, 4), cp15(7, 5, 4)
CLEAN_LINE, FLUSH_LINE, FLUSH_SET_AND_WAY = cp15(7, 10, 1), cp15(7, 14, 1), cp15(7, 14, 2)
FORGET_CODE, FORGET_MAPPINGS = cp15(7, 5, 0), cp15(8, 7, 0)

# The core, whether it starts with caches on, what to replace, with what, and the breach.
SABOTAGE = {
    "v4 clean": ("sa1110", False, CLEAN_LINE, NOP, "clean"),
    "v4 invalidate": ("sa1110", False, cp15(7, 6, 0), NOP, "invalidate"),
    "v4 drain": ("pxa270", False, DRAIN, NOP, "barrier"),
    "v4 I-cache": ("ti925t", False, FORGET_CODE, NOP, "code"),
    "v4 TLB": ("sa1110", False, FORGET_MAPPINGS, NOP, "tlb"),
    "v4 with an ARMv6 operation": ("sa1110", False, DRAIN, FLUSH_PREFETCH[0] | 0xE << 28, "cp15"),
    "v5 clean": ("arm926", False, cp15(7, 14, 3, read=True), 0xE1500000, "clean"),  # cmp r0, r0
    "v5 clean loop": ("arm926", False, (0x1AFFFFFD, 0xFFFFFFFF), NOP, "clean"),
    "v6 clean": ("arm1136", True, cp15(7, 14, 0), NOP, "clean"),
    "v6 drain": ("arm1176", False, DRAIN, NOP, "barrier"),
    "v6 prefetch flush": ("arm1176", False, FLUSH_PREFETCH, NOP, "barrier"),
    "v7 clean": ("cortex-a15", False, FLUSH_LINE, NOP, "clean"),
    "v7 clean of code": ("cortex-a8", False, FLUSH_LINE, NOP, "code"),
    "v7 clean without invalidate": ("cortex-a15", False, FLUSH_LINE, 0xEE071F3A, "invalidate"),
    "v7 invalidate without clean": ("cortex-a15", False, FLUSH_LINE, 0xEE071F36, "clean"),
    "v7 loader's lines": ("cortex-a15-hyp", True, FLUSH_SET_AND_WAY, NOP, "clean"),
    "v7 noise after reset": ("cortex-a9", False, cp15(7, 6, 2), NOP, "invalidate"),
    "v7 I-cache": ("cortex-a8", False, FORGET_CODE, NOP, "code"),
    "v7 predictor": ("cortex-a8", False, cp15(7, 5, 6), NOP, "code"),
    "v7 TLB": ("cortex-a9", False, FORGET_MAPPINGS, NOP, "tlb"),
    "v7 DSB": ("cortex-a15", False, DSB, NOP, "barrier"),
    "v7 ISB": ("cortex-a15", False, ISB, NOP, "barrier"),
    "v7 with a CP15 barrier": ("cortex-a15", False, DSB, DRAIN[0] | 0xE << 28, "cp15"),
    "v7 with a clean of ARMv6": ("cortex-a9", False, cp15(7, 5, 6), 0xEE071F1E, "cp15"),
    "v7 TTBCR": ("cortex-a15", False, cp15(2, 0, 2), NOP, "descriptor"),
    "v7 unaligned with the MMU off": ("cortex-a9-no-neon", False, cp15(1, 0, 0), NOP, "alignment"),
}


def sabotaged(data, pattern, replacement, kept=0):
    """Replaces the instruction, but for the bits `kept`, throughout the stub. Mends the sum."""
    symbols, (wanted, mask) = sample.symbols(built("stubs/lz4.elf")), pattern
    patched = bytearray(data)
    for offset in range(symbols["entry"], symbols["piggy_data"], 4):
        [word] = struct.unpack_from("<I", data, offset)
        if word & mask == wanted:
            struct.pack_into("<I", patched, offset, replacement | word & kept)
    assert patched != data
    return subprocess.run([built("tools/reseal")], input=patched, stdout=subprocess.PIPE,
                          check=True).stdout


@pytest.mark.parametrize("name", SABOTAGE)
def test_sabotage_that_qemu_forgives_is_noticed(zimage, name):
    core, caches_on, pattern, replacement, rule = SABOTAGE[name]
    data = sabotaged(zimage(codec="lz4").read_bytes(), pattern, replacement)
    result = check(data, all_in_the_way(core, entry.CACHES_ON if caches_on else entry.CLEAN))
    trapped = "unexpected abort" in result.boot.run.console  # as QEMU 9 and later do
    assert rule in result.verdict.breaches or rule == "alignment" and trapped


@pytest.mark.parametrize("core, judged_as, rule, text", [
    ("pxa270", "sa1110", "descriptor", "wrong fixed bits"),
    ("sa1110", "pxa270", "descriptor", "wrong fixed bits"),
    ("sa1110", "ti925t", "descriptor", "write-back"),
    ("cortex-a15", "cortex-a9", "descriptor", "outer cache"),
    ("cortex-a9", "cortex-a15", "descriptor", "wholly uncached"),
    ("arm926", "da830", "descriptor", "write-back"),
    ("arm1176", "arm926", "alignment", "rotates"),
    ("arm1176", "arm1136", "cp15", "arm1136 has no"),
])
def test_habits_of_another_core_are_noticed(zimage, core, judged_as, rule, text):
    result = check(zimage(codec="lz4").read_bytes(), all_in_the_way(core), judged_as=judged_as)
    assert text in result.verdict.breaches[rule]


@pytest.mark.parametrize("cpu, is_noticed", [
    ("max", False), ("cortex-a7", False), ("max,midr=0x410fc090", True)])
def test_level_2_that_a_hypervisor_hides(zimage, cpu, is_noticed):
    """The stub sees a CLIDR with one level. Only if it also sees a Cortex-A9 does it go wrong."""
    read_clidr, move_3, condition_and_register = (0x0E300F30, 0x0FFF0FFF), 0x03A00003, 0xF000F000
    data = sabotaged(zimage(codec="lz4").read_bytes(), read_clidr, move_3, condition_and_register)
    result = check(data, replace(all_in_the_way("max"), board=replace(CORES["max"], cpu=cpu)))
    if is_noticed:
        assert "wholly uncached" in result.verdict.breaches["descriptor"]
    else:
        assert_all_moved(result)


def test_kernel_for_da830_is_decoded_write_through(packed, tmp_path):
    """It is recognised by its own code that forces that mode, in a second repack too."""
    mov_r0_4, set_override = 0xE3A00004, 0xEEEF0F10
    image = struct.pack("<3I", BRANCH_TO_NEXT, mov_r0_4, set_override) + sample.image()
    (tmp_path / "Image").write_bytes(image)
    first = packed(tmp_path / "Image", "gzip", "--text-offset", sample.TEXT_OFFSET, "--bss-size", 0)
    layout = replace(all_in_the_way("arm926"), load=0x10000)
    result = check(packed(first, "lz4").read_bytes(), layout, image=image, judged_as="da830")
    assert not result.verdict.breaches and result.verdict.has_entered_kernel


@pytest.mark.parametrize("core", ["arm926", "cortex-a9"])
def test_mapping_of_unused_ram_is_noticed(zimage, core):
    layout = replace(all_in_the_way(core), load=3 * MIB)
    used = layout.addresses([range(3 * MIB)])
    result = check(zimage(codec="lz4").read_bytes(), layout, used=used)
    assert result.verdict.breaches.keys() == {"mapping"}
    assert f"{layout.address(3 * MIB):08x}" in result.verdict.breaches["mapping"]


def test_write_outside_the_plan_is_noticed(zimage):
    layout = all_in_the_way("cortex-a9")
    stray = layout.address(0x7FFC)
    result = check(zimage("--write-reg", f"{stray:#x}=1", codec="lz4").read_bytes(), layout)
    assert result.verdict.breaches.keys() == {"write"}
    assert f"{stray:08x}" in result.verdict.breaches["write"]
