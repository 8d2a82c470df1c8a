"""Every kind of input gives the same kernel, as clean or as users really have it."""
import lzma
import re
import subprocess

import inputs
import pytest
from inputs import compress, linux_image, linux_zimage, tree, uimage, words

from qemu import debian, sample

pytest_plugins = ["commands"]

IMAGE = linux_image()
ZIMAGE = linux_zimage(IMAGE)
DTB, ODD_DTB = tree("first"), tree("second", "x;")

CONTAINERS = {
    "Image": IMAGE,
    "vmlinux": inputs.vmlinux(IMAGE),
    "vmlinux.xz": compress("xz", inputs.vmlinux(IMAGE)),
    **{f"Image.{name}": compress(name, IMAGE) for name in inputs.COMPRESSORS},
    **{f"two-members.{name}": compress(name, IMAGE[:999]) + compress(name, IMAGE[999:])
       for name in ("gzip", "xz", "zstd", "lz4", "lz4-frame")},
    **{f"zImage.{name}.table-{size}": linux_zimage(IMAGE, name, table_words=size)
       for name in inputs.LINUX_CODECS for size in (6, 4, 2, 0)},
    "compressed/vmlinux": inputs.vmlinux(ZIMAGE),
    "uImage": uimage(ZIMAGE),
    "uImage-of-Image": uimage(IMAGE),
    "uImage-of-Image.lzma": uimage(compress("lzma", IMAGE), compression=3),
    "multi-file-uImage": inputs.multi_uimage(ZIMAGE, b"initrd"),
    "FIT": inputs.fit(ZIMAGE, DTB),
    "FIT-of-Image.gz": inputs.fit(compress("gzip", IMAGE), DTB, compression="gzip"),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_container_and_padding_make_no_difference(cli, name):
    expected = cli.pack(IMAGE)
    for padding in (b"", bytes(1001), b"\xff" * 4099):
        assert cli.unpack(CONTAINERS[name] + padding) == IMAGE
        assert cli.pack(CONTAINERS[name] + padding, "--format", "zimage") == expected
        assert cli.warnings == ""


@pytest.mark.parametrize("name", ["Image", "Image.gzip", "Image.lzma", "zImage.xz.table-6",
                                  "uImage", "FIT"])
@pytest.mark.parametrize("size", [3, 12, 64, 70001])
def test_vendor_header_is_dropped_only_on_request(cli, name, size):
    data = (b"ACME" * size)[:size] + CONTAINERS[name]
    assert cli.pack(IMAGE) == cli.pack(data, "--format", "zimage")
    assert f"vendor header of {size} bytes at 0 is left out" in cli.warnings
    assert re.search(f"vendor header of {size} bytes.* --discard header$", cli.refusal(data))
    assert cli.pack(data, "--discard", "header") == cli.pack(CONTAINERS[name])


def test_own_image_at_an_odd_offset(cli, codec):
    assert cli.unpack(b"odd" + cli.pack(IMAGE, "--codec", codec)) == IMAGE


def test_loader_before_the_kernel_in_a_flash_dump_is_not_taken_for_it(cli):
    loader = bytes(0x24) + words(0x016F2818) + compress("gzip", b"a logo") + uimage(b"x", kind=6)
    assert cli.unpack((b"boot" + loader).ljust(0x4000, b"\xff") + uimage(ZIMAGE)) == IMAGE


@pytest.mark.parametrize("name", ["Image", "Image.gzip", "Image.lz4", "zImage.lzo.table-0"])
@pytest.mark.parametrize("trees", [DTB, ODD_DTB + DTB + bytes(3) + ODD_DTB], ids=["one", "three"])
def test_appended_trees_are_kept(cli, name, trees):
    data = CONTAINERS[name] + trees + b"\xff" * 77
    assert cli.unpack(data, "--dtb", cli.folder / "dtb") == IMAGE
    assert (cli.folder / "dtb").read_bytes() == trees
    assert cli.pack(data) == cli.pack(IMAGE, "--trailing-dtb", "always") + trees
    assert cli.pack(data, "--no-dtb") == cli.pack(IMAGE)


def test_tree_in_the_next_partition_is_not_taken_for_appended(cli):
    dump = ZIMAGE + b"\xff" * 512 + DTB
    assert re.search(f"other data of {512 + len(DTB)} bytes.* --discard data$", cli.refusal(dump))
    assert cli.pack(dump, "--discard", "data") == cli.pack(IMAGE)


def test_fit_gives_the_tree_of_its_default_configuration(cli):
    cli.unpack(CONTAINERS["FIT"], "--dtb", cli.folder / "dtb")
    assert (cli.folder / "dtb").read_bytes() == DTB


def test_standard_input_and_output(cli, piggy):
    assert piggy("unpack", "-", "-o", "-", input=uimage(ZIMAGE), text=False).stdout == IMAGE


@pytest.mark.parametrize("layout", inputs.TABLE_LAYOUTS)
@pytest.mark.parametrize("thumb", [False, True])
@pytest.mark.parametrize("be8", [False, True])
@pytest.mark.parametrize("text_offset, subtracts", [(0x208000, True), (0x308000, False)])
def test_facts_of_a_bare_image(cli, layout, thumb, be8, text_offset, subtracts):
    facts = cli.inspect(linux_image(layout=layout, thumb=thumb, be8=be8, text_offset=text_offset,
                                    subtracts=subtracts))
    assert (facts["text_offset"], facts["bss_size"]) == (text_offset, inputs.BSS_SIZE)
    assert (facts["byte_order"] == "BE8") == be8


@pytest.mark.parametrize("thumb", [False, True])
def test_facts_that_contradict_each_other_are_not_guessed(cli, thumb):
    image = linux_image(thumb=thumb, text_offset=0x8000)
    assert "give --text-offset and --bss-size" in cli.refusal(image)
    assert "give --bss-size" in cli.refusal(image, "--text-offset", "0x8000")
    assert "give --text-offset" in cli.refusal(linux_zimage(image, table_words=4))
    assert cli.unpack(cli.pack(image, *inputs.ANY_FACTS)) == image


def test_option_that_contradicts_the_input_wins_with_a_warning(cli):
    packed = cli.pack(ZIMAGE, "--text-offset", "32K")
    assert "the input gives 0x208000" in cli.warnings
    assert cli.inspect(packed)["text_offset"] == 0x8000


def test_data_in_the_place_of_the_bss_stays_if_something_calls_it_the_image(cli):
    image = IMAGE + b"more"
    assert cli.unpack(cli.pack(image, *inputs.ANY_FACTS)) == image
    assert cli.unpack(uimage(image)) == cli.unpack(compress("gzip", image)) == image


@pytest.mark.parametrize("flavour", sample.FLAVOURS)
def test_vmlinux_is_flattened_as_by_objcopy(cli, flavour):
    assert cli.unpack(sample.vmlinux(flavour).read_bytes()) == sample.image(flavour)


def test_stripped_vmlinux_packs_the_same(cli):
    stripped = cli.folder / "stripped"
    subprocess.run(["arm-none-eabi-strip", sample.vmlinux(), "-o", stripped], check=True)
    assert cli.pack(stripped.read_bytes()) == cli.pack(sample.vmlinux().read_bytes())


def test_vmlinux_without_a_section_table(cli):
    assert cli.unpack(inputs.patched(inputs.vmlinux(IMAGE), 48, bytes(4))) == IMAGE


def test_stream_that_shrinks_enormously_is_whole(cli):
    image = IMAGE + bytes(40 << 20) + b"end"
    for name in ("gzip", "zstd", "lz4"):
        assert cli.unpack(compress(name, image)) == image


def xz_payload(data):
    """Extracted without the packer. The wrapper's code holds the magic too."""
    start = -1
    while True:
        start = data.index(b"\xfd7zXZ\0", start + 1)
        try:
            return lzma.LZMADecompressor().decompress(data[start:])
        except lzma.LZMAError:
            continue


def installer_files():
    found = {path.resolve(): f"{architecture}/{path.relative_to(debian.installer(architecture))}"
             for architecture in ("armhf", "armel")
             for pattern in ("vmlinuz*", "uImage*", "netboot.img")
             for path in sorted(debian.installer(architecture).rglob(pattern)) if path.is_file()}
    assert len(found) > 10
    return [pytest.param(path, id=name) for path, name in found.items()]


@pytest.mark.parametrize("path", installer_files())
def test_every_kernel_of_debians_installer(cli, path):
    assert cli.unpack(path.read_bytes()) == xz_payload(path.read_bytes())


@pytest.mark.parametrize("flavour, text_offset", [("armmp", 0x208000), ("marvell", 0x8000)])
def test_bare_debian_image_gives_the_facts_of_its_size_table(cli, flavour, text_offset):
    zimage = debian.kernel(flavour).read_bytes()
    bss_size = inputs.word_at(zimage, inputs.word_at(zimage, 0x38) + 12)
    image = cli.unpack(zimage)
    facts = cli.inspect(image + b"\xff" * 999)
    assert (facts["text_offset"], facts["bss_size"]) == (text_offset, bss_size)
    assert facts["image_size"] == len(image) and f"-{flavour} " in facts["version"]
    assert " #1 " in facts["version"]
    for size in (len(image) // 2, len(image) - 4096):
        assert "cut short" in cli.refusal(image[:size])
