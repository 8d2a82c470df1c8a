"""Linux's own wrapper and its default repack, on the same RAM: the kernel receives the same."""
import json
import random
import struct
from dataclasses import dataclass, replace

import pytest
from booting import overlap, pages
from inputs import patched, words
from kernel_view import Unusable, View, view_of

from qemu import sample
from qemu.boards import BOARDS, KIB, MIB
from qemu.build import built
from qemu.handoff import ATAG_INITRD2, atag_list, device_tree
from qemu.layout import INITRD, Layout
from qemu.machine import MachineEnded
from qemu.runner import FILL, SPARE_RAM, Run, run

BOARD = BOARDS["vexpress-a9"]
BASE, RAM, LOAD, R2 = BOARD.ram_base, Layout().ram_size, Layout().load, Layout().handoff_at
ALL_RAM = [range(BASE, BASE + RAM)]
# The configurations that qemu/guest.mk builds, and the settings that imitate them.
WRAPPERS = {"plain": ("never", None, None), "appending": ("always", "none", None),
            "merging": ("always", "atags", "replace"), "extending": ("always", "atags", "extend")}
TOTAL_SIZE, STRUCTURE_AT, STRINGS_AT, LIST_AT, VERSION = range(4, 24, 4)
STRINGS_SIZE, STRUCTURE_SIZE = 32, 36


def original(name, flavour="arm"):
    return built(f"guest/linux-wrappers-{flavour}/extending").with_name(name)


@dataclass(frozen=True)
class Case:
    wrapper: str = "plain"
    layout: Layout = Layout()
    trailing: bytes = b""
    base: int = BASE  # that Linux's wrapper chooses
    r2: int | None = None  # if not where the layout has the params


@dataclass
class Arrival:
    run: Run
    view: View

    def loaded(self, span):
        """What the loader had put there."""
        ram = bytearray([FILL]) * (RAM + SPARE_RAM)
        for address, blob in self.run.setup.blobs.items():
            ram[address - BASE:address - BASE + len(blob)] = blob
        return ram[span.start - BASE:span.stop - BASE]

    def holds(self, span):
        return self.run.read(span.start, len(span))


def kernel_range(case):
    start = case.base + sample.TEXT_OFFSET
    return range(start, start + sample.offset_of("__bss_stop"))


def arrive(path, case):
    """Stops at the kernel's first instruction. Raises Unusable if it would get no further."""
    kernel, setup = kernel_range(case), case.layout.setup(path.read_bytes() + case.trailing)
    try:
        result = run(replace(setup, stop_at=kernel.start, cpu_seconds=3,
                             r2=setup.r2 if case.r2 is None else case.r2))
    except MachineEnded as error:
        raise Unusable(error) from None
    if result.outcome != "reached" or result.registers[2] not in setup.ram:
        raise Unusable(result.outcome, result.console)
    assert (result.read(kernel.start, len(sample.image())) == sample.image()) is True
    assert result.registers[:2] == (0, setup.r1)
    r2 = result.registers[2]
    view = view_of(result.read(r2, min(2 * MIB, setup.ram.stop - r2)), case.base, kernel)
    if overlap(range(r2, r2 + view.size), range(kernel.start - 16 * KIB, kernel.stop)):
        raise Unusable("the kernel overwrites its params")
    return Arrival(result, view)


def assert_alike(linux, ours, case):
    assert (ours.view.cmdline, ours.view.banks) == (linux.view.cmdline, linux.view.banks)
    assert ours.view.entries == linux.view.entries
    theirs, initrd = linux.view.initrd, ours.view.initrd
    if initrd != theirs:  # moved to safety
        assert len(initrd) == len(theirs) and ours.holds(initrd) == linux.loaded(theirs)
    elif theirs and theirs.start >= kernel_range(case).stop and theirs.stop <= BASE + RAM:
        params, own = (range(each.run.registers[2], each.run.registers[2] + each.view.size)
                       for each in (linux, ours))
        file = range(BASE + case.layout.load, BASE + case.layout.load + MIB)
        if not overlap(pages(theirs), params) and not overlap(theirs, file):
            assert not overlap(pages(initrd), own) and ours.holds(initrd) == linux.loaded(theirs)


@pytest.fixture
def compare(packed):
    """Returns whether Linux's wrapper boots the case. If so, the repack must do the same."""
    def boot_both(case):
        try:
            linux = arrive(original(case.wrapper), case)
        except Unusable:
            return False
        assert_alike(linux, arrive(packed(original(case.wrapper), "lz4"), case), case)
        return True
    return boot_both


def header(tree, offset):
    return struct.unpack_from(">I", tree, offset)[0]


def with_header(tree, offset, value):
    return patched(tree, offset, words(value % 2**32, order=">"))


def with_structure_size_off_by(tree, change):
    return with_header(tree, STRUCTURE_SIZE, header(tree, STRUCTURE_SIZE) + change)


def of_version_16(tree):
    return with_header(with_header(tree, VERSION, 16), STRUCTURE_SIZE, 0)


def with_strings_first(tree):
    structure_at, strings_at = header(tree, STRUCTURE_AT), header(tree, STRINGS_AT)
    strings = tree[strings_at:] + bytes(-len(tree[strings_at:]) % 4)
    tree = tree[:structure_at] + strings + tree[structure_at:strings_at]
    tree = with_header(with_header(tree, STRINGS_AT, structure_at), TOTAL_SIZE, len(tree))
    return with_header(tree, STRUCTURE_AT, structure_at + len(strings))


def padded(tree, size):
    return with_header(tree, TOTAL_SIZE, size).ljust(size, b"\0")


FORMS = {
    "end token past the size": lambda tree: with_structure_size_off_by(tree, -4),
    "structure over the strings": lambda tree: with_structure_size_off_by(tree, 24),
    "version 16": of_version_16,
    "strings first": with_strings_first,
    "padded": lambda tree: padded(tree, 20 * KIB),
}


def own_tree(**changes):
    return device_tree(BOARD, **{"banks": [range(BASE, BASE + 12 * MIB)], "bootargs": "own line",
                                 "more": 'model = "appended";', **changes})


def in_r2(change):
    return Layout(handoff=change(Layout().handoff_bytes()))


def stale_initrd(start, size, atags=False):
    describe = atag_list if atags else lambda banks, **more: device_tree(BOARD, banks, **more)
    return Layout(handoff=describe(ALL_RAM, initrd=range(BASE + start, BASE + start + size)))


def reserved(start, size, ranges="ranges;"):
    return f"""reserved-memory {{ #address-cells = <1>; #size-cells = <1>; {ranges}
        firmware {{ reg = <{BASE + start} {size}>; no-map; }}; }};"""


def memory_nodes(starts, size):
    return Layout(banks=[], more="".join(
        f'memory@{start:x} {{ device_type = "memory"; reg = <{BASE + start} {size}>; }};'
        for start in starts))


def tags(**changes):
    return Layout(atags=True, **changes)


def merged(wrapper="merging", layout=tags(), **changes):
    return Case(wrapper, layout, own_tree(**changes))


CASES = {
    **{name: lambda form=form: Case(layout=in_r2(form)) for name, form in FORMS.items()},
    **{f"appended, {name}": lambda form=form: Case("merging", tags(), form(own_tree()))
       for name, form in FORMS.items() if name != "end token past the size"},
    "LK's zeroed magic": lambda: Case("merging", trailing=bytes(4) + own_tree()[4:]),
    "next blob of a FIT": lambda: merged("plain", Layout()),
    "trailing tree and ATAGs, never looked for": lambda: merged("plain"),
    "ATAGs not merged": lambda: merged("appending"),
    "loader's tree not merged": lambda: merged(layout=Layout()),
    "broken tree in r2": lambda: merged(layout=in_r2(lambda tree: tree[:100])),
    "ATAGs at the usual place": lambda: replace(merged(layout=tags(handoff_at=0x100)), r2=0),
    "all tags": lambda: merged(layout=Layout(handoff=atag_list(
        [range(BASE, BASE + 6 * MIB), range(BASE + 6 * MIB, BASE + RAM), range(0)], serial=2**60,
        bootargs=' two  spaces\t"', initrd=range(BASE + 9 * MIB, BASE + 9 * MIB + len(INITRD))))),
    "empty tags": lambda: merged(initrd=range(BASE + 9 * MIB, BASE + 10 * MIB), layout=Layout(
        handoff=atag_list([], bootargs="")[:-8] + words(4, ATAG_INITRD2, 0, 0, 0, 0))),
    "extended line": lambda: merged("extending"),
    "extended from nothing": lambda: merged("extending", bootargs=None),
    "extended to the limit": lambda: merged("extending", tags(bootargs="x" * 1013)),
    "extended past the limit": lambda: merged("extending", tags(bootargs="x" * 1014)),
    "mem= past what the kernel reads": lambda: Case(layout=Layout(bootargs="x" * 1024 + " mem=1K")),
    "reserved-memory without ranges": lambda: Case(layout=Layout(more=reserved(0, RAM, ""))),
    "no-map under the kernel": lambda: Case(layout=Layout(more=reserved(0x10000, 0x1000))),
    "memreserve under the kernel": lambda: Case(layout=Layout(memreserve=[range(4 * MIB)])),
    "many memory nodes": lambda: Case(
        layout=memory_nodes(range(RAM - 256 * KIB, -1, -256 * KIB), 256 * KIB)),
    "many memory nodes apart": lambda: Case(
        layout=memory_nodes(range(RAM - 640 * KIB - 384 * KIB, -1, -640 * KIB), 600 * KIB)),
    "RAM off the boundary": lambda: Case(layout=Layout(banks=[range(MIB, RAM)]),
                                         base=BASE + 2 * MIB),
    "initrd over the zImage": lambda: Case(layout=stale_initrd(LOAD - KIB, 64 * KIB)),
    "initrd over the tree": lambda: Case(layout=stale_initrd(R2 - MIB, 2 * MIB)),
    "initrd over everything": lambda: Case(layout=stale_initrd(0, RAM)),
    "initrd past RAM": lambda: Case(layout=stale_initrd(15 * MIB, 600 * MIB)),
    "merged initrd outside RAM": lambda: merged(layout=stale_initrd(-MIB, 4 * KIB, atags=True)),
    "initrd in the last page": lambda: Case(layout=stale_initrd(2**32 - BASE - MIB, MIB - 1)),
    "initrd under the kernel": lambda: Case(layout=Layout(initrd_at=0x10000)),
}


@pytest.mark.parametrize("name", CASES)
def test_what_real_loaders_leave(compare, name):
    assert compare(CASES[name]()), "Linux's wrapper must boot this too"


def test_tree_dumped_from_a_boot_and_appended_again(compare, packed):
    first = arrive(packed(original("merging"), "lz4"), merged())
    dump = first.run.read(first.run.registers[2], first.view.size)
    assert compare(Case("merging", tags(bootargs="second boot"), dump))


def test_comparison_sees_a_repack_that_behaves_otherwise(packed):
    for option, case in [("--merge-cmdline=extend", merged()),
                         ("--merge=all", merged(layout=Layout()))]:
        ours = arrive(packed(original("merging"), "lz4", option), case)
        with pytest.raises(AssertionError):
            assert_alike(arrive(original("merging"), case), ours, case)


def random_line(rng):
    pieces = ["ro", "root=/dev/sda1", 'a="b c"', "mem=8M", "mem=12M", "vmalloc=700M", "--", "",
              "\t", "x" * rng.randrange(500), "y" * rng.randrange(990, 1030)]
    return rng.choice([None, " ".join(rng.choices(pieces, k=rng.randrange(5)))])


def random_span(rng):
    start = BASE + rng.choice([0, 0x8000, LOAD, R2, 9 * MIB, RAM]) + rng.randrange(-2, 3) * 0x7FC
    return range(start, start + rng.choice([1, 0x1000, len(INITRD), MIB]))


def scribbled(data, rng, order):
    """Gives one word a value of the kind that goes wrong."""
    at = rng.randrange(0, rng.choice([40, len(data) - 3, len(data) - 3]), 4)
    [old] = struct.unpack_from(order + "I", data, at)
    new = rng.choice([0, 1, 4, old + 4, old - 4, old ^ 1 << rng.randrange(32), 2**32 - 1])
    return patched(data, at, words(new % 2**32, order=order))


def random_case(rng):
    """Only params that the wrapper passes on unedited are scribbled on: Linux's gives up edits."""
    facts = {"bootargs": random_line(rng), "initrd": rng.choice([None, random_span(rng)])}
    banks = rng.choice([ALL_RAM, [range(BASE + 6 * MIB, BASE + RAM), range(BASE, BASE + 5 * MIB)]])
    form = rng.choice([bytes, *FORMS.values()])
    wrapper, has_atags, has_trailing = rng.choice([*WRAPPERS]), rng.randrange(2), rng.randrange(2)
    if has_atags:
        params = atag_list(banks, serial=rng.choice([None, rng.getrandbits(64)]), **facts)
    else:
        params = form(device_tree(BOARD, banks, **facts,
                                  memreserve=[random_span(rng)][:rng.randrange(2)],
                                  more=rng.choice(["", reserved(rng.randrange(RAM), 64 * KIB)])))
    trailing = b""
    if has_trailing:
        trailing = own_tree(bootargs=random_line(rng))
        trailing = rng.choice([bytes, of_version_16, with_strings_first])(trailing)
    elif rng.randrange(4):
        params = scribbled(params, rng, "<" if has_atags else ">")
    return Case(wrapper, Layout(handoff=params, load=rng.choice([0x10000, LOAD])), trailing)


@pytest.mark.parametrize("first", [
    pytest.param(first, marks=[pytest.mark.exhaustive] * (first > 0))
    for first in range(0, 600, 20)])
def test_seeded_mutations(compare, first):
    booted = 0
    for seed in range(first, first + 20):
        print("seed", seed)
        booted += compare(random_case(random.Random(seed)))
    assert booted >= 10


@pytest.mark.parametrize("flavour", ["arm", pytest.param("thumb2", marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("name", WRAPPERS)
def test_inspect_tells_how_the_wrapper_was_configured(piggy, name, flavour):
    found = json.loads(piggy("inspect", "--json", original(name, flavour)).stdout)
    assert found["learnt_from"] == "wrapper"
    assert tuple(map(found.get, ["trailing_dtb", "merge", "merge_cmdline"])) == WRAPPERS[name]
