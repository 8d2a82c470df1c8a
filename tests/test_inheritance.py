"""What `pack` learns about a kernel and its wrapper, stores in the image, and shows."""
import gzip
import re
import subprocess

import pytest
from booting import boot
from inputs import AUTO_ZRELADDR, VERSION, linux_image, linux_zimage, patched, tree, word_at, words
from kernel_view import read_tree

from qemu import debian
from qemu.boards import MIB
from qemu.handoff import device_tree
from qemu.layout import Layout

pytest_plugins = ["commands"]

IMAGE = linux_image()
APPENDING, MERGING = ["ARM_APPENDED_DTB"], ["ARM_APPENDED_DTB", "ARM_ATAG_DTB_COMPAT"]
EXTEND, MANGLE = (f"ARM_ATAG_DTB_COMPAT_CMDLINE_{name}" for name in ("EXTEND", "MANGLE"))
# mov r7, r1; then ldr lr, [r6]; ldr r1, =magic; cmp lr, r1
ANY_WRAPPER = AUTO_ZRELADDR + words(0xE1A07001)
APPENDING_WRAPPER = ANY_WRAPPER + words(0xE596E000, 0xE59F1000, 0xE15E0001)


def configured(options, more=b""):
    text = "".join(f"\nCONFIG_{name}=y" for name in ["ARM", *options]) + "\n"
    return patched(IMAGE, 0x1000, b"IKCFG_ST" + gzip.compress(text.encode()) + b"IKCFG_ED" + more)


def handling(report):
    return " ".join(report[key] for key in ("trailing_dtb", "merge", "merge_cmdline")
                    if key in report)


@pytest.mark.parametrize("data, source, expected", [
    (configured([]), "IKCONFIG", "never"),
    (configured(APPENDING), "IKCONFIG", "always none"),
    (configured([*MERGING, EXTEND]), "IKCONFIG", "always atags extend"),
    (configured([*MERGING, MANGLE], b"marvell,armada380"), "IKCONFIG",
     "always atags-cmdline rootblock-mvebu"),
    (configured([*MERGING, MANGLE, "ARM_ATAG_DTB_COMPAT_IGNORE_MEM"]), "IKCONFIG",
     "always atags-no-memory rootblock"),
    (configured([]) + tree(), "IKCONFIG", "always all replace"),
    (linux_zimage(configured(MERGING)), "IKCONFIG", "always atags replace"),
    (linux_zimage(configured(MERGING), code=ANY_WRAPPER), "wrapper", "never"),
    (linux_zimage(configured(APPENDING), code=ANY_WRAPPER + tree()[:4]), "IKCONFIG", "always none"),
    (linux_zimage(IMAGE, code=APPENDING_WRAPPER + b"append-rootblock\0"), "wrapper",
     "always atags-cmdline rootblock"),
    (linux_zimage(IMAGE, code=APPENDING_WRAPPER + b"append-rootblock\0serial-number\0"), "wrapper",
     "always atags-no-memory rootblock"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_repack_does_as_the_wrapper_did(cli, data, source, expected):
    report = cli.inspect(data)
    assert (report["learnt_from"], handling(report)) == (source, expected)
    assert handling(cli.inspect(cli.pack(cli.pack(data)))) == expected


def test_options_overrule_what_was_learnt(cli):
    data = linux_zimage(IMAGE, code=ANY_WRAPPER)
    assert handling(cli.inspect(cli.pack(data, "--reset"))) == "fallback all replace"
    report = cli.inspect(cli.pack(data, "--trailing-dtb=always", "--merge=atags-no-memory",
                                  "--merge-cmdline=extend", "--keep-arg=root"))
    assert (handling(report), report["keep_args"]) == ("always atags-no-memory extend", "root")
    assert "--drop-arg" in cli.refusal(data, "--keep-arg=a", "--drop-arg=b")


@pytest.mark.parametrize("own, given, how, expected", [
    ('append-rootblock = "ubi.mtd=";', "a root=/dev/mtdblock12 b", "rootblock", "own ubi.mtd=12"),
    ('append-rootblock = "ubi.mtd=";', "a root=31:07", "rootblock-mvebu", "own ubi.mtd=07"),
    ('append-rootblock = "x"; find-rootblock = "ubi.mtd=";', "root=1 ubi.mtd=5,2048", "rootblock",
     "own x5"),
    ('append-rootblock = "x";', "nfsroot=1 root=2", "rootblock-mvebu", "own x2"),
    ('append-rootblock = "x";', "quiet", "rootblock", "own"),
    ("", "root=1", "rootblock", "own"),
    ("", " root=1", "rootblock-mvebu", "own root=1"),
])
def test_rootblock(zimage, own, given, how, expected):
    layout = Layout(atags=True, bootargs=given, banks=[range(0x1000)])
    banks = layout.addresses([range(12 * MIB)])
    appended = device_tree(layout.board, banks, bootargs="own", more=f"chosen {{ {own} }};")
    data = zimage("--merge=atags-cmdline", f"--merge-cmdline={how}").read_bytes() + appended
    result = boot(data, layout)
    result.assert_entered()
    view = read_tree(result.tree)
    assert (view.cmdline.decode(), view.banks, view.initrd) == (expected, banks, range(0))
    assert ((b"chosen",), b"bootloader-args", given.encode() + b"\0") in view.entries


def test_debians_kernel_is_read_as_its_configuration_says(piggy):
    text = piggy("inspect", debian.kernel("armmp")).stdout
    assert re.search(r"(?s)wrapper\n.*always\n.*atags\n.*replace\n", text)


@pytest.mark.parametrize("image, flags", [
    (IMAGE, 0), (linux_image(page_offset=0x80000000), 4 << 16),
    (linux_image(version=b"Linux version 5.11.3 (a@b) #1"), 1 << 20),
    (linux_image(version=b"Linux version 5.12.0 (a@b) #1"), 0),
], ids=["usual", "2G split", "5.11", "5.12"])
def test_split_and_age_of_the_kernel_are_stored(cli, image, flags):
    data = cli.pack(image)
    assert word_at(data, word_at(data, 0x64) + 8) >> 16 << 16 == flags


def test_strings_finds_the_banner_first(cli, codec):
    """needrestart takes the first line of this form."""
    data = cli.pack(IMAGE, "--codec", codec, "--efi")
    text = subprocess.run(["strings"], input=data, stdout=subprocess.PIPE, check=True).stdout
    assert re.search(r"(?m)^(Linux version )?\d\.\d+\S* .*", text.decode())[0] == VERSION
    assert not cli.verify(data)
    assert "banner" in cli.verify(data.replace(b"nowhere", b"nowhare", 1), status=1)


def test_inspect_names_the_packer(cli, piggy):
    assert cli.inspect(cli.pack(IMAGE))["packed_by"] == piggy("--version").stdout.strip()


def test_pack_says_when_an_image_can_have_no_console(cli):
    only_atags = patched(IMAGE, 0x1000, b"Ignoring unrecognised tag")
    for data in IMAGE + tree(), only_atags:
        cli.pack(data)
        assert "--console" in cli.warnings
        cli.pack(data, "--console", "semihosting")
        assert not cli.warnings
    with_console = cli.pack(IMAGE + Layout().handoff_bytes())
    assert not cli.warnings and "console_data_register" in cli.inspect(with_console)
    assert cli.pack(with_console, "--dtb", cli.file(tree(), "dtb")) \
        == cli.pack(IMAGE, "--dtb", cli.file(tree(), "dtb"), "--trailing-dtb=always")


def test_verify_takes_the_trees_that_the_stub_takes(cli):
    data, small = cli.pack(IMAGE), tree()
    short_size = words(int.from_bytes(small[36:40], "big") - 4, order=">")
    assert not cli.verify(data + patched(small, 36, short_size))
    huge = patched(small, 4, words(5 * MIB, order=">")).ljust(5 * MIB, b"\0")
    assert "the stub cannot use" in cli.verify(data + huge, status=1)


@pytest.mark.parametrize("image", [configured(["CMDLINE_FORCE"]),
                                   patched(IMAGE, 0x1000, b"Ignoring tag cmdline")])
def test_memory_on_a_line_that_the_kernel_ignores_does_not_count(cli, piggy, image):
    layout = Layout(bootargs="mem=1M")

    def plan(data, status):
        return piggy("plan", cli.file(data), "--load=0x60800000", "--dtb-at=0x60900000",
                     "--dtb", cli.file(layout.handoff_bytes(), "dtb"), status=status)
    plan(cli.pack(image), status=0)
    assert "no room" in plan(cli.pack(IMAGE), status=1).stderr
    assert "no room" in plan(cli.pack(image, "--cmdline=mem=1M"), status=1).stderr
