"""A repack changes only the kernel. Each container is read back by its own tool."""
import hashlib

import inputs
import pytest
from commands import tool
from inputs import linux_image, linux_zimage, patched, tree, uimage, words

pytest_plugins = ["commands"]

IMAGE = linux_image()
ZIMAGE = linux_zimage(IMAGE)
DTB = tree()
ID = slice(576, 608)


def mkbootimg(folder, kernel, version, page_size=2048):
    parts = {"kernel": kernel, "ramdisk": b"r" * 5000, "second": b"second",
             **({"dtb": DTB} if version == 2 else {})}
    for name, data in parts.items():
        (folder / name).write_bytes(data)
    tool("mkbootimg", *(f"--{name}={name}" for name in parts), f"--header_version={version}",
         f"--pagesize={page_size}", "--cmdline=quiet", "--board=acme", "--base=0x82200000",
         "-o", "boot.img", cwd=folder)
    return (folder / "boot.img").read_bytes()


@pytest.mark.parametrize("version, page_size", [(0, 2048), (1, 4096), (2, 16384)])
def test_android_image_is_what_mkbootimg_makes_of_the_new_kernel(cli, version, page_size):
    old = mkbootimg(cli.folder, ZIMAGE + DTB, version, page_size)
    zimage = cli.pack(ZIMAGE + DTB)
    new = cli.pack(old + bytes(9999))
    assert new == mkbootimg(cli.folder, zimage, version, page_size) and cli.verify(new) == ""
    tool("unpack_bootimg", "--boot_img", cli.file(new), "--out", cli.folder / "parts")
    assert (cli.folder / "parts/kernel").read_bytes() == zimage
    assert (cli.folder / "parts/ramdisk").read_bytes() == b"r" * 5000
    assert "more than --max-size" in cli.refusal(old, "--max-size", len(new) - 1)


def test_android_overlays_are_found_at_their_new_offset(cli):
    """Debian 12's mkbootimg cannot add them."""
    image = mkbootimg(cli.folder, ZIMAGE, 1)
    image = patched(image, 1632, words(8, len(image))) + b"overlays"
    new = cli.pack(image)
    assert new[inputs.word_at(new, 1636):].rstrip(b"\0") == b"overlays" and cli.verify(new) == ""


def test_android_image_whose_id_abootimg_left_stale(cli):
    path = cli.file(mkbootimg(cli.folder, bytes(len(ZIMAGE)), 0), "edited")
    tool("abootimg", "-u", path, "-k", cli.file(ZIMAGE, "zImage"))
    assert "id is not a hash" in cli.verify(path.read_bytes())
    tool("abootimg", "-x", cli.file(cli.pack(path.read_bytes()), "new"), cwd=cli.folder)
    assert (cli.folder / "initrd.img").read_bytes() == b"r" * 5000
    assert (cli.folder / "zImage").read_bytes() == cli.pack(ZIMAGE)


def test_bare_image_runs_where_the_android_header_put_it(cli):
    assert cli.inspect(cli.pack(patched(mkbootimg(cli.folder, IMAGE, 0), 12,
                                        words(0x82208000))))["zreladdr"] == 0x82208000


@pytest.mark.parametrize("algorithm, hashes_table", [("sha1", True), ("sha1", False),
                                                     ("sha256", True)])
def test_qualcomms_tree_table_and_samsungs_mark(cli, algorithm, hashes_table):
    def qualcomm(kernel, table=b"QCDT" + bytes(3000)):
        sections = [kernel, b"r" * 5000, b"second", *[table] * hashes_table]
        digest = hashlib.new(algorithm, b"".join(each + words(len(each)) for each in sections))
        image = patched(mkbootimg(cli.folder, kernel, 0), 40, words(len(table)))
        image = patched(image, ID.start, digest.digest())
        return image + table + bytes(-len(table) % 2048) + b"SEANDROIDENFORCE"
    assert cli.pack(qualcomm(ZIMAGE)) == qualcomm(cli.pack(ZIMAGE))


@pytest.mark.parametrize("signature", [b"\x30\x82\x01\x00" + b"s" * 256 + bytes(9),
                                       b"AVB0" + bytes(999) + b"AVBf" + bytes(60)],
                         ids=["version 1", "version 2"])
def test_signed_android_image(cli, signature):
    image = mkbootimg(cli.folder, ZIMAGE, 0)
    assert cli.refusal(image + signature).endswith("give --discard signature")
    assert cli.pack(image + signature, "--discard", "signature") == cli.pack(image)


def test_android_images_that_cannot_be_read(cli):
    image = mkbootimg(cli.folder, ZIMAGE, 0)
    assert "version 3" in cli.refusal(patched(image, 40, words(3)))
    assert "damaged" in cli.refusal(patched(image, 36, words(0)))
    assert "cut short" in cli.refusal(image[:9000])


ENVELOPES = {
    "MediaTek": inputs.mediatek,
    "Raspberry Pi": inputs.with_raspberry_trailer,
    "uImage in a firmware uImage": lambda kernel: uimage(uimage(kernel), kind=5, load=0xF0000,
                                                         entry=0x270000, name=b"outer"),
    "MediaTek in a uImage": lambda kernel: uimage(inputs.mediatek(kernel)),
}


@pytest.mark.parametrize("name", ENVELOPES)
def test_envelope_is_kept_unless_another_format_is_asked_for(cli, name):
    wrap, zimage = ENVELOPES[name], cli.pack(ZIMAGE + DTB)
    assert cli.pack(wrap(ZIMAGE + DTB)) == wrap(zimage)
    assert len(cli.warnings.splitlines()) == 1 and "--console" in cli.warnings
    assert cli.pack(wrap(ZIMAGE + DTB), "--format", "zimage") == zimage
    assert cli.unpack(wrap(IMAGE)) == IMAGE


def test_mediatek_header_in_an_android_image(cli):
    assert cli.pack(mkbootimg(cli.folder, inputs.mediatek(ZIMAGE), 0)) \
        == mkbootimg(cli.folder, inputs.mediatek(cli.pack(ZIMAGE)), 0)
    assert "named 'ROOTFS'" in cli.refusal(inputs.mediatek(ZIMAGE, b"ROOTFS"))


def test_signature_after_a_uimage(cli):
    signed = uimage(ZIMAGE) + b"sign" + bytes(4) + b"s" * 64
    assert cli.refusal(signed).endswith("give --discard signature")


def test_every_loss_is_named_with_its_option(cli):
    data = b"ACME" + uimage(ZIMAGE) + b"rootfs"
    assert cli.refusal(data).endswith("give --discard header --discard data")
    assert cli.refusal(data, "--discard", "header").endswith("give --discard data")
    assert cli.pack(data, "--discard", "header", "--discard", "data") == cli.pack(uimage(ZIMAGE))
    assert cli.verify(data).count("was not checked") == 2


def test_new_kernel_takes_the_old_files_containers_and_settings(cli):
    options = ("--zreladdr", "0x42208000", "--cmdline", "quiet", "--dtb", cli.file(DTB, "dtb"))
    old = inputs.mediatek(cli.pack(IMAGE, *options))
    for new in inputs.flipped(IMAGE, 0x2000), linux_image(0x7004):
        assert cli.pack(old, "--kernel", cli.file(uimage(linux_zimage(new)), "new")) \
            == inputs.mediatek(cli.pack(new, *options))


def test_patched_kernel_keeps_the_facts_that_only_its_wrapper_knew(cli):
    old = cli.pack(b"no Linux" * 99, *inputs.ANY_FACTS)
    new = cli.file(b"patched!" * 99, "new")
    assert cli.pack(old, "--kernel", new) == cli.pack(new.read_bytes(), *inputs.ANY_FACTS)


def test_new_kernel_that_does_not_suit_the_old_file(cli):
    old = cli.pack(IMAGE, "--zreladdr", "0x42208000")
    moved = cli.file(linux_image(text_offset=0x8000, subtracts=False), "moved")
    assert "give --zreladdr" in cli.refusal(old, "--kernel", moved)
    assert "cut short" in cli.refusal(old, "--kernel", cli.file(IMAGE[:0x3000], "cut"))
    assert "--discard data" in cli.refusal(old, "--kernel", cli.file(IMAGE + b"more" * 99, "grown"))
    assert "give --dtb or --no-dtb" in cli.refusal(old, "--kernel", cli.file(ZIMAGE + DTB, "new"))
