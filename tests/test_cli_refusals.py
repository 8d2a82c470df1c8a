"""Bad input gets one line that names the cause, and the old output survives."""
import os
import resource
import subprocess

import inputs
import pytest
from inputs import compress, flipped, linux_image, linux_zimage, patched, tree, uimage, vmlinux, \
    words

pytest_plugins = ["commands"]

IMAGE = linux_image()
ZIMAGE = linux_zimage(IMAGE)
ARM64 = patched(bytes(4096), 0x38, b"ARM\x64")
HUGE = 300 << 20


def nested(data, depth):
    return nested(uimage(data), depth - 1) if depth else data


def swapped(data):
    return b"".join(data[at:at + 4][::-1] for at in range(0, len(data), 4))


BAD_INPUTS = {
    "empty": (b"", "empty"),
    "text": (b"#!/bin/sh\n" * 99, "not a kernel"),
    "erased-flash": (b"\xff" * 99999, "not a kernel"),
    "device-tree": (tree(), "a device tree, not a kernel"),
    "initrd": (compress("gzip", b"070701" + bytes(999)), "initrd"),
    "uInitrd": (uimage(b"data", kind=3), "initrd"),
    "bzip2": (uimage(b"BZh91AY&SY" + bytes(99), compression=2), "bzip2"),
    "unknown-compression": (uimage(b"data", compression=9), "compressed"),
    "x86-ELF": (vmlinux(IMAGE, machine=62), "x86"),
    "arm64-ELF": (vmlinux(IMAGE, machine=183), "arm64"),
    "object": (vmlinux(IMAGE, kind=1), "relocatable"),
    "arm64-Image": (ARM64, "arm64"),
    "arm64-Image.gz": (compress("gzip", ARM64), "arm64"),
    "arm64-uImage": (uimage(b"data", arch=22), "arm64"),
    "arm64-FIT": (inputs.fit(ARM64, tree(), arch="arm64"), "arm64"),
    "bzImage": (patched(bytes(4096), 0x202, b"HdrS"), "x86 bzImage"),
    "BE32-zImage": (swapped(ZIMAGE), "BE32"),
    "Cortex-M-Image": (b"\1" * 99 + b"armv7m\0v7m\0", "Cortex-M"),
    "damaged-uImage-header": (flipped(uimage(ZIMAGE), 33), "CRC of its header"),
    "damaged-uImage-magic": (flipped(uimage(ZIMAGE), 1), "wrong magic"),
    "damaged-uImage-data": (flipped(uimage(ZIMAGE), 64), "CRC of its data"),
    "damaged-zImage-magic": (flipped(ZIMAGE, 0x24), "magic"),
    "misaligned-ELF-segments": (patched(vmlinux(IMAGE), 28, words(50)), "damaged"),
    "too-deep": (nested(ZIMAGE, 8), "nested more than 8 deep"),
    **{f"damaged-{name}": (flipped(linux_zimage(IMAGE, name), 2000), "damaged")
       for name in ("gzip", "xz", "lzo")},
}
WHOLE_FILES = {
    "Image": IMAGE, "vmlinux": vmlinux(IMAGE), "zImage": ZIMAGE, "uImage": uimage(ZIMAGE),
    "FIT": inputs.fit(ZIMAGE, tree()),
    **{name: compress(name, IMAGE) for name in inputs.COMPRESSORS},
}


def limit(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


@pytest.mark.parametrize("name", BAD_INPUTS)
def test_bad_input_is_named(cli, name):
    data, cause = BAD_INPUTS[name]
    assert cause in cli.refusal(data)
    assert cause in cli.refusal(data, command="unpack")


@pytest.mark.parametrize("name", ["arm64-Image", "bzImage", "BE32-zImage", "empty"])
def test_options_do_not_force_a_foreign_kernel(cli, name):
    data, cause = BAD_INPUTS[name]
    assert cause in cli.refusal(data, *inputs.ANY_FACTS)


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_cut_file(cli, name):
    data = WHOLE_FILES[name]
    for size in (48, len(data) // 2, len(data) - 5):
        assert "cut short" in cli.refusal(data[:size])


def test_containers_may_nest_up_to_the_limit(cli):
    assert cli.unpack(nested(ZIMAGE, 7)) == IMAGE


def test_file_inside_a_damaged_kernel_is_not_taken_for_it(cli):
    hidden = linux_zimage(IMAGE, table_words=0, code=compress("gzip", b"CONFIG_ARM=y\n" * 99))
    assert cli.unpack(hidden) == IMAGE
    assert "damaged" in cli.refusal(flipped(hidden, 2000))


def test_damaged_appended_tree_stops_only_what_needs_it(cli):
    data = ZIMAGE + tree()[:-9]
    assert "cut short; give --dtb or --no-dtb" in cli.refusal(data)
    assert "cut short" in cli.refusal(data, "--dtb", cli.folder / "dtb", command="unpack")
    assert "cut short" in cli.verify(data, status=1)
    assert cli.inspect(data)["dtbs"][0]["damaged"]
    assert cli.pack(data, "--no-dtb") == cli.pack(IMAGE)


def zeros(*compressor):
    return subprocess.run(f"head -c {HUGE} /dev/zero | {' '.join(compressor)}", shell=True,
                          stdout=subprocess.PIPE, check=True).stdout


TOO_LARGE = {
    "ELF-span": lambda: vmlinux(IMAGE, tail_at=HUGE),
    "zImage-claim": lambda: patched(ZIMAGE, inputs.word_at(ZIMAGE, 0x48), words(HUGE)),
    "gzip-claim": lambda: compress("gzip", IMAGE)[:-4] + words(HUGE),
    "lzma-claim": lambda: patched(compress("lzma", IMAGE), 5, words(HUGE, 0)),
    "zstd-claim": lambda: words(0xFD2FB528) + b"\xa0" + words(HUGE) + bytes(9),
    "gzip": lambda: zeros("gzip -1"),
    "xz": lambda: compress("xz", bytes(1 << 20)) * 300,
    "zstd": lambda: zeros("zstd -1"),
    "lz4": lambda: zeros("lz4 -l"),
    "lz4-frame": lambda: zeros("lz4"),
    "lzo": lambda: zeros("lzop"),
}


# ASan reserves far more address space than any cap allows.
without_sanitizers = pytest.mark.parametrize("cli", ["piggy"], indirect=True)


@without_sanitizers
@pytest.mark.parametrize("name", TOO_LARGE)
def test_kernel_past_the_limit_is_refused_in_little_memory(cli, name):
    assert "256 MiB" in cli.refusal(TOO_LARGE[name](), **limit(resource.RLIMIT_AS, 160 << 20))


@without_sanitizers
def test_streams_inside_streams_are_refused_in_little_memory(cli):
    data = IMAGE
    filler = subprocess.run("head -c 200M /dev/zero | zstd -1", shell=True, stdout=subprocess.PIPE,
                            check=True).stdout
    for _ in range(7):
        data = compress("zstd", data) + filler
    assert "another stream" in cli.refusal(data, **limit(resource.RLIMIT_AS, 160 << 20))


@without_sanitizers
def test_streams_that_hide_behind_headers_are_bounded_too(cli):
    data = IMAGE
    filler = subprocess.run("head -c 100M /dev/zero | zstd -1", shell=True, stdout=subprocess.PIPE,
                            check=True).stdout
    for _ in range(4):
        data = uimage(compress("zstd", data) + filler)
    assert "eight times the file" in cli.refusal(data)


def test_many_empty_streams_take_no_time(cli):
    empty = compress("xz", b"") * 3000
    assert "empty" in cli.refusal(empty, **limit(resource.RLIMIT_CPU, 20))
    assert cli.unpack(empty + compress("xz", IMAGE), **limit(resource.RLIMIT_CPU, 20)) == IMAGE


@without_sanitizers
def test_file_past_the_limit_is_not_read(cli):
    path = cli.file(IMAGE)
    os.truncate(path, HUGE)
    assert "256 MiB" in cli.refusal(path, **limit(resource.RLIMIT_AS, 64 << 20))


@pytest.mark.parametrize("options, cause", [
    (["--zreladdr", "0x60008000"], None),
    (["--zreladdr", "0x60108000"], "2 MiB"),
    (["--zreladdr", "0x8000"], "2 MiB"),
    (["--zreladdr", "0xffe08000", "--bss-size", "2M"], "4 GiB"),
    (["--text-offset", "0"], "text offset"),
    (["--bss-size", "1G"], "bss"),
    (["--cmdline", "x" * 1023], None),
    (["--cmdline", "x" * 1024], "at most 1023"),
    (["--write-reg", "4=1"] * 512, "limit is 4096"),
    (["--format", "uimage", "--name", "n" * 33], "at most 32"),
    (["--format", "uimage", "--load", "0x8002"], "word-aligned"),
    (["--stream", os.devnull], "empty"),
    (["--stream", __file__], "does not get the Image back"),
])
def test_settings_that_could_not_boot(cli, options, cause):
    if cause:
        assert cause in cli.refusal(IMAGE, *options)
    else:
        cli.verify(cli.pack(IMAGE, *options))


@pytest.mark.parametrize("options", [
    "--codec rar", "--format exe", "--bss-size 4G", "--bss-size -1", "--bss-size 0x", "--load 0",
    "--max-size 1MB", "--write-reg 4", "--write-reg 2=1", "--console pl011", "--console tty:0",
    "--console pl011:1", "--cmdline-from me", "--drop-arg a=b", "--name x", "--unknown", "--dtb",
    "--discard all",
    "--format uimage --entry 0", "--dtb x --no-dtb", "second-input"])
def test_wrong_usage(cli, options):
    cli.refusal(IMAGE, *options.split(), status=2)


@pytest.mark.parametrize("arguments", [[], ["repack"], ["pack"], ["unpack", "input"]])
def test_incomplete_command(piggy, arguments):
    assert piggy(*arguments, status=2).stderr
