"""What pack writes and keeps, and what verify and inspect say about it."""
import gzip
import os
import pty
import re
import struct
import subprocess

import inputs
import pytest
from commands import tool
from inputs import flipped, linux_image, linux_zimage, tree, uimage, word_at

from qemu import sample
from qemu.build import built

pytest_plugins = ["commands"]

IMAGE = linux_image()
ZIMAGE = linux_zimage(IMAGE)
DTB = tree("first")
SETTINGS = ("--zreladdr", "0x60208000", "--machine-id", "2272", "--cmdline", "a=b c",
            "--cmdline-from", "both", "--drop-arg", "root=", "--drop-arg", "rw", "--banner",
            "--write-reg", "0x10=1", "--write-reg", "0x14=2K", "--console", "pl011:0x10009000",
            "--ignore-loader-memory", "--ignore-trailing-dtb")


def test_header_has_what_loaders_read(cli, codec):
    zimage = cli.pack(IMAGE, "--codec", codec)
    assert struct.unpack_from("<5I", zimage, 0x24) == (0x016F2818, 0, len(zimage), 0x04030201,
                                                       0x45454545)
    length, tag, size_word, *facts = struct.unpack_from("<6I", zimage, word_at(zimage, 0x38))
    assert (length, tag, word_at(zimage, size_word)) == (6, 0x5A534C4B, len(IMAGE))
    assert facts == [inputs.BSS_SIZE, inputs.TEXT_OFFSET, 65536] and len(zimage) % 8 == 0
    assert word_at(cli.pack(linux_image(be8=True), "--codec", codec), 0x30) == 0x01020304


def test_uimage_is_what_mkimage_makes(cli, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    zimage = cli.file(cli.pack(IMAGE), "zImage")
    for options, same in [("--load 0x8000 --entry 0x8020 --name " + "n" * 32,
                           "-T kernel -a 8000 -e 8020 -n " + "n" * 32),
                          ("--load 0x8000", "-T kernel -a 8000 -n Linux"),
                          ("", "-T kernel_noload -a 0 -e 0 -n Linux")]:
        tool("mkimage", "-A", "arm", "-C", "none", *same.split(), "-d", zimage, cli.folder / "u")
        assert cli.pack(IMAGE, "--format", "uimage", *options.split()) \
            == (cli.folder / "u").read_bytes()


def test_repack_keeps_the_uimage_with_its_fields_and_files(cli):
    zimage = cli.pack(IMAGE)
    with_tree = cli.pack(IMAGE, "--trailing-dtb", "always") + DTB
    assert cli.pack(uimage(ZIMAGE + DTB, load=0x1A00000)) == uimage(with_tree, load=0x1A00000)
    assert cli.pack(uimage(inputs.compress("gzip", IMAGE), compression=1)) == uimage(zimage)
    assert cli.pack(inputs.multi_uimage(ZIMAGE + DTB, b"initrd", b"more")) \
        == inputs.multi_uimage(with_tree, b"initrd", b"more")
    assert cli.pack(uimage(ZIMAGE), "--load", "64K", "--name", "new") \
        == uimage(zimage, load=0x10000, name=b"new")


def test_entry_point_past_a_dropped_header_is_moved(cli):
    assert cli.pack(uimage(b"v" * 512 + ZIMAGE, entry=0x8200), "--discard", "header") \
        == uimage(cli.pack(IMAGE))


def test_bare_image_still_runs_where_its_uimage_put_it(cli):
    assert cli.inspect(cli.pack(uimage(IMAGE, load=0x82208000)))["zreladdr"] == 0x82208000
    assert "zreladdr" not in cli.inspect(cli.pack(uimage(ZIMAGE, load=0x82208000)))


@pytest.mark.parametrize("load_r4", [0xE59F4000, 0x4004F8DF, 0x46784C01],
                         ids=["arm", "thumb-wide", "thumb-narrow"])
def test_repack_keeps_the_zreladdr_compiled_into_linuxs_wrapper(cli, load_r4):
    old = linux_zimage(IMAGE, code=inputs.words(load_r4, inputs.NOP, 0x42208000))
    assert cli.inspect(old)["zreladdr"] == 0x42208000
    assert cli.pack(old) == cli.pack(IMAGE, "--zreladdr", "0x42208000")
    assert cli.pack(old, "--reset") == cli.pack(IMAGE)


def test_wrapper_with_a_rule_of_its_own_needs_zreladdr(cli):
    old = linux_zimage(IMAGE, code=inputs.words(0xE20004FE))  # and r0, r0, #0xfe000000
    assert "give --zreladdr" in cli.refusal(old)
    assert cli.pack(old, "--zreladdr", "0x208000") and not cli.warnings
    for rule in inputs.AUTO_ZRELADDR, inputs.words(0x4078F000):
        assert cli.pack(linux_zimage(IMAGE, code=rule)) and not cli.warnings


def test_repack_keeps_flash_kernels_machine_id(cli):
    assert cli.pack(uimage(inputs.machine_id_prefix(0x831) + ZIMAGE)) \
        == uimage(cli.pack(IMAGE, "--machine-id", "0x831"))


def test_repack_drops_a_signature_only_on_request(cli):
    pe_offset = 0x80
    signed = inputs.patched(linux_zimage(IMAGE, code=inputs.AUTO_ZRELADDR + bytes(400)), 0, b"MZ")
    signed = inputs.patched(signed, 0x3C, inputs.words(pe_offset))
    signed = inputs.patched(signed, pe_offset, b"PE\0\0")
    signed = inputs.patched(signed, pe_offset + 152, inputs.words(len(signed), 4)) + b"sign"
    for options in [], ["--format", "zimage"], ["--discard", "data"]:
        assert cli.refusal(signed, *options).endswith("give --discard signature")
    assert "signature" not in cli.layers(cli.pack(signed, "--discard", "signature"))
    assert "signature of 4 bytes" in cli.verify(signed)
    assert cli.inspect(signed)["efi_entry"] and cli.layers(signed)[-1] == "signature"


@pytest.mark.parametrize("container", [[], ["--format", "uimage", "--load", "0x60008000"],
                                       ["--format", "elf", "--load", "0x60008000"]])
def test_repack_of_our_own_changes_nothing(cli, container):
    packed = cli.pack(IMAGE, *SETTINGS, "--dtb", cli.file(DTB, "dtb"), *container)
    assert cli.pack(packed) == packed and cli.warnings == ""


def test_repack_changes_only_what_it_is_told_to(cli):
    packed = cli.pack(IMAGE, *SETTINGS)
    facts = cli.inspect(cli.pack(packed, "--cmdline", "new", "--write-reg", "8=9"))
    assert (facts["cmdline"], facts["cmdline_from"]) == ("new", "both")
    assert (facts["drop_args"], facts["machine_id"]) == ("root rw", 2272)
    assert facts["writes"] == [{"address": 8, "value": 9, "bits": 32}]
    assert cli.pack(packed, "--reset") == cli.pack(IMAGE)
    assert cli.pack(cli.pack(IMAGE, "--cmdline", "old"), "--cmdline", "") == cli.pack(IMAGE)


def test_elf_has_the_stubs_symbols_and_flattens_to_the_zimage(cli):
    options = ("--dtb", cli.file(DTB, "dtb"))
    elf = cli.file(cli.pack(IMAGE, "--format", "elf", "--load", "0x60008000", *options), "elf")
    tool("arm-none-eabi-objcopy", "-O", "binary", elf, cli.folder / "flat")
    assert (cli.folder / "flat").read_bytes() == cli.pack(IMAGE, *options)
    assert re.search(r"(?m)^0+ . _start$", tool("arm-none-eabi-nm", elf))


def test_max_size_counts_the_whole_output(cli):
    data = uimage(ZIMAGE + DTB)
    size = len(cli.pack(data))
    assert len(cli.pack(data, "--max-size", size)) == size
    assert f"{size} bytes, 7 more than --max-size" in cli.refusal(data, "--max-size", size - 7)


def test_output_depends_on_nothing_but_the_input(cli, codec):
    source = sample.vmlinux().read_bytes()
    first, second = (cli.pack(source, "--codec", codec, "--format", "uimage",
                              env={"OMP_NUM_THREADS": threads}) for threads in "13")
    assert first == second and cli.inspect(first)["uimage_time"] == 0
    assert "SOURCE_DATE_EPOCH" in cli.refusal(first, env={"SOURCE_DATE_EPOCH": "yesterday"})


def test_stream_from_another_encoder_is_used(cli):
    stream = gzip.compress(IMAGE, 1, mtime=0)
    zimage = cli.pack(IMAGE, "--codec", "gzip", "--stream", cli.file(stream, "stream"))
    assert stream in zimage and cli.unpack(zimage) == IMAGE


def test_progress_shows_only_on_a_terminal(cli):
    cli.pack(IMAGE)
    assert cli.warnings == ""
    terminal, device = pty.openpty()
    subprocess.run([built("piggy"), "pack", cli.file(IMAGE), "-o", cli.output, "--codec", "lz4"],
                   stderr=device, check=True)
    assert b"Compressing" in os.read(terminal, 4096)
    os.close(device)
    os.close(terminal)


def test_verify_notices_a_flipped_bit_anywhere(cli):
    zimage = cli.pack(IMAGE, "--codec", "gzip", "--cmdline", "x", "--dtb", cli.file(DTB, "dtb"))
    assert cli.verify(zimage) == ""
    descriptor, end = word_at(zimage, 0x64), word_at(zimage, 0x2C)
    for offset in [*range(0x84), *range(descriptor, descriptor + 128), *range(end - 16, end + 8),
                   *range(0, len(zimage), 251), len(zimage) - 1]:
        assert len(cli.verify(flipped(zimage, offset), status=1).splitlines()) == 1, offset
    assert "missing" in cli.verify(zimage[:end], status=1)


@pytest.mark.parametrize("algorithm", ["crc32", "md5", "sha1", "sha256", "sha384", "sha512"])
def test_verify_checks_the_hashes_of_a_fit(cli, algorithm):
    fit = inputs.fit(IMAGE, DTB, algorithm=algorithm)
    assert cli.verify(fit) == ""
    assert f"wrong {algorithm} of linux" in cli.verify(flipped(fit, 5000), status=1)


def test_verify_says_when_there_was_nothing_to_check(cli):
    assert "no checksum" in cli.verify(linux_zimage(IMAGE, "lz4"))
    assert cli.verify(uimage(linux_zimage(IMAGE, "lz4"))) == ""


def test_inspect_gives_layers_that_can_be_cut_out(cli):
    data = b"vendor" + uimage(inputs.machine_id_prefix(5) + ZIMAGE + DTB) + b"\xff" * 9
    facts = cli.inspect(data)
    found = {layer["kind"]: data[layer["offset"]:][:layer["size"]] for layer in facts["layers"]}
    assert list(found) == ["vendor header", "uImage", "machine id", "Linux zImage", "gzip",
                           "Image", "DTB", "padding"]
    assert (found["Linux zImage"], found["DTB"]) == (ZIMAGE, DTB)
    assert gzip.decompress(found["gzip"]) == IMAGE
    assert facts["ratio"] == pytest.approx(len(found["gzip"]) / len(IMAGE), abs=1e-4)
    assert (facts["version"], facts["dtbs"][0]["model"]) == (inputs.VERSION, "first")


def test_inspect_accounts_for_a_vmlinux(cli):
    facts = cli.inspect(sample.vmlinux().read_bytes())
    sections = {section["name"]: section for section in facts["sections"]}
    init_begin = sample.offset_of("__init_begin")
    assert sections[".init.text"]["image_offset"] == init_begin
    assert sections[".bss"]["image_offset"] is sections[".debug_info"]["image_offset"] is None
    assert facts["init_size"] == sample.offset_of("__init_end") - init_begin
    assert facts["debug_size"] > sections[".debug_info"]["size"]


def test_text_from_an_image_stays_text(cli, piggy):
    hostile = 'Linux version 6 "\\\x1b[2J \u00e9 '.encode() + b"\xff\xc2\x9b"
    image = linux_image(version=hostile)
    assert cli.inspect(image)["version"] == 'Linux version 6 "\\\x1b[2J \u00e9 \xff\xc2\x9b'
    assert '"\\\\x1b[2J \u00e9 \\xff\\xc2\\x9b\n' in piggy("inspect", cli.file(image)).stdout


def test_every_command_has_help_with_an_example(piggy):
    commands = re.findall(r"(?m)^  (\w+)  +[A-Z]", piggy("--help").stdout)
    assert {"pack", "unpack", "inspect", "verify"} <= set(commands)
    for command in commands:
        assert f"Example:\n  piggy {command} " in piggy(command, "--help").stdout
    assert re.fullmatch(r"piggy \d+\.\d+\.\d+\n", piggy("--version").stdout)
