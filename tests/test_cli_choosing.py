"""compare, --codec auto, the retry under --max-size, inspect --sizes, and the initramfs advice."""
import contextlib
import json
import os
import pty
import random
import re
import subprocess

import pytest
from conftest import CODECS
from inputs import (ANY_FACTS, LINUX_CODECS, compress, fit, linux_image, linux_zimage, patched,
                    tree, uimage)

from qemu.bench.results import with_variants
from qemu.boards import KIB
from qemu.build import built
from qemu.fit import samples

pytest_plugins = ["commands"]

IMAGE = linux_image()
ZIMAGE = linux_zimage(IMAGE)
# For tests that pack many times, and reach no code that the others do not.
unsanitized = pytest.mark.parametrize("cli", ["piggy"], indirect=True)


def board(read_speed, megahertz=800):
    return "--cpu", "cortex-a9", "--mhz", megahertz, "--read-speed", read_speed


def compare(cli, data, *options):
    """The report, with its rows by codec."""
    report = json.loads(cli.piggy("compare", "--json", cli.file(data), *options).stdout)
    return report | {"choices": {row["codec"]: row for row in report["choices"]}}


def real_code(size=96 * KIB):
    return samples.piece("marvell", 30, size)


def test_rows_are_the_files_that_pack_writes(cli):
    data = uimage(ZIMAGE + tree())
    report = compare(cli, data, *board("1M", 2))
    rows = report["choices"]
    assert set(rows) == {"input", *with_variants(CODECS)} and "estimates" in report["note"]
    for codec, row in rows.items():
        file = data if codec == "input" else cli.pack(data, "--codec", *codec.split())
        assert (row["size"], row["ram_needed"]) == (len(file), cli.inspect(file)["ram_needed"])
        assert row["read_ms"] == pytest.approx(len(file) * 1000 / 2**20, abs=0.5)
        assert row["decode_ms"] == pytest.approx(row["cycles"] / 2000, abs=0.51)
        assert row["total_ms"] == pytest.approx(row["read_ms"] + row["decode_ms"], abs=1)


@unsanitized
def test_input_is_timed_by_its_own_decoder(cli):
    def cycles(data):
        return compare(cli, data, *board("3M"))["choices"]["input"]["cycles"]

    linux = {codec: cycles(linux_zimage(IMAGE, codec)) for codec in LINUX_CODECS}
    assert max(linux["lz4"], linux["lzo"], linux["gzip"]) < min(linux["xz"], linux["lzma"])
    assert cycles(IMAGE) == 0
    assert cycles(compress("gzip", IMAGE)) is None  # the loader decodes these
    assert cycles(compress("gzip", ZIMAGE)) is None
    rows = compare(cli, cli.pack(ZIMAGE, "--codec", "xz"), *board("3M"))["choices"]
    assert rows["input"] | {"codec": "xz"} == rows["xz"]


@unsanitized
def test_without_a_board_there_are_only_sizes(cli):
    report = compare(cli, ZIMAGE)
    assert report["soonest"] is None
    assert all(row["size"] and row["total_ms"] is None for row in report["choices"].values())


def test_auto_takes_the_soonest_that_fits(piggy, tmp_path):
    def auto(*options, status=0):
        done = piggy("pack", source, "-o", output, "--codec", "auto", *ANY_FACTS, *options,
                     status=status)
        return done.stderr if status else output.stat().st_size

    source, output = tmp_path / "Image", tmp_path / "zImage"
    source.write_bytes(real_code(128 * KIB))
    winners = []
    for speed in "500M", "20K":
        report = json.loads(piggy("compare", "--json", source, *ANY_FACTS, *board(speed)).stdout)
        sizes = {row["codec"]: row["size"] for row in report["choices"]}
        times = {row["codec"]: row["total_ms"] for row in report["choices"][1:]}
        assert times[report["soonest"]] == min(times.values())
        assert auto(*board(speed)) == sizes[report["soonest"]]
        winners.append(report["soonest"])
    assert winners == ["lz4", min(sizes, key=sizes.get)]

    least = min(sizes.values())
    assert auto(*board("500M"), "--max-size", sizes["lz4"] - 1) == sizes["gzip"]
    assert auto(*board("500M"), "--max-size", least) == least
    for limit in least - 1, 1:
        assert f"smallest output has {least} bytes" in auto(*board("500M"), "--max-size", limit,
                                                            status=1)


def test_auto_runs_no_codec_that_cannot_win(tmp_path):
    """On a terminal, each compression draws a progress line and wipes it."""
    (tmp_path / "Image").write_bytes(real_code(512 * KIB))
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([built("piggy"), "pack", "Image", "-o", "zImage", "--codec", "auto",
                           *ANY_FACTS, *map(str, board("500M"))], cwd=tmp_path, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a terminal ends
            while text := os.read(ours, 4096):
                shown += text
    os.close(ours)
    assert shown.count(b"\033[K") == 1 and b"bytes with lz4" in shown


def test_auto_counts_containers_and_reads_a_pipe_once(cli):
    data, options = fit(ZIMAGE, tree()), ("--codec", "auto", *board("3M"))
    least = min(row["size"] for row in list(compare(cli, data)["choices"].values())[1:])
    assert len(cli.pack(data, *options, "--max-size", least)) == least
    assert f"has {least} bytes" in cli.refusal(data, *options, "--max-size", least - 1)
    piped = cli.pack(ZIMAGE, *options, "--dtb", "-", input=tree(), text=False)
    assert piped.endswith(tree())


@unsanitized
def test_dense_tries_smallest_before_it_fails(cli):
    data, options = real_code(), ("--codec", "dense", *ANY_FACTS)
    usual, smallest = cli.pack(data, *options), cli.pack(data, *options, "--smallest")
    assert len(smallest) < len(usual)
    assert cli.pack(data, *options, "--max-size", len(usual)) == usual
    assert cli.pack(data, *options, "--max-size", len(usual) - 1) == smallest
    assert f"--smallest, the output has {len(smallest)} bytes, 1 more" in cli.refusal(
        data, *options, "--max-size", len(smallest) - 1)


@pytest.mark.parametrize("options, cause", [
    ("--codec auto", "needs --cpu"),
    ("--codec auto --cpu arm926 --mhz 200", "go together"),
    ("--cpu arm926 --mhz 200 --read-speed 1M", "need --codec auto"),
    ("--codec auto --cpu arm926 --mhz 200 --read-speed 1M --smallest", "contradict"),
    ("--codec auto --cpu arm926 --mhz 200 --read-speed 1M --format stream", "several codecs"),
    ("--cpu z80", "arm926, cortex-a7, cortex-a9"),
    ("--mhz 0", "megahertz"), ("--mhz 800M", "megahertz"), ("--read-speed 3", "bytes a second")])
def test_wrong_description_of_a_board(cli, options, cause):
    assert cause in cli.refusal(ZIMAGE, *options.split(), status=2)


def sizes_of(cli, data):
    report = json.loads(cli.piggy("inspect", "--json", "--sizes", cli.file(data)).stdout)
    assert sum(row["unpacked"] for row in report["sizes"]) == report["image_size"]
    assert sum(row["packed"] for row in report["sizes"]) == report["layers"][1]["size"]
    return {row["content"]: row for row in report["sizes"]}


@pytest.mark.parametrize("wrapper, name", [*(("piggy", codec) for codec in CODECS),
                                           ("Linux", "gzip"), ("Linux", "lzma")])
def test_sizes_tell_the_contents_apart(cli, wrapper, name):
    dice = random.Random(1)
    text = " ".join(dice.choices(__doc__.split(), k=8000)).encode()[:32 * KIB]
    image = real_code(64 * KIB) + text + dice.randbytes(48 * KIB) + bytes(256 * KIB)
    sizes = sizes_of(cli, cli.pack(image, "--codec", name, *ANY_FACTS) if wrapper == "piggy"
                     else linux_zimage(image, name))
    for content, size in {"code": 64, "strings": 32, "stored": 48, "data": 256}.items():
        assert sizes[content]["unpacked"] == pytest.approx(size * KIB, rel=0.1)
    assert sizes["stored"]["packed"] == pytest.approx(48 * KIB, rel=0.1)
    assert max(sizes["data"]["packed"], sizes["strings"]["packed"]) < sizes["code"]["packed"] / 2


@pytest.mark.parametrize("data, cause", [(IMAGE, "needs a compressed kernel"),
                                         (linux_zimage(IMAGE, "lzo"), "cannot follow this lzo")],
                         ids=["bare", "lzo"])
def test_sizes_are_refused_rather_than_guessed(cli, data, cause):
    done = cli.piggy("inspect", "--sizes", cli.file(data), status=1)
    assert cause in done.stderr and not done.stdout


def with_initramfs(initramfs):
    """At an offset that is aligned only to a word."""
    return patched(linux_image(0x8000), 0x4004, initramfs + IMAGE[0x1000:])


@pytest.mark.parametrize("inner", ["gzip", "lz4"])
def test_advice_gives_what_an_uncompressed_initramfs_saves(cli, inner):
    archive, options = b"070701".ljust(128, b"0") + real_code(128 * KIB), ("--codec", "xz")
    plain = cli.pack(with_initramfs(archive), *options, *ANY_FACTS)
    assert "initramfs" not in cli.warnings
    image = with_initramfs(compress(inner, archive))
    saving = len(cli.pack(image, *options, *ANY_FACTS)) - len(plain)
    [said] = re.findall(rf"initramfs in {inner}.* save about (\d+) KiB", cli.warnings)
    assert int(said) * KIB == pytest.approx(saving, rel=0.2)
    assert "initramfs" in cli.refusal(image, *options, *ANY_FACTS, "--max-size", len(plain))


def test_no_advice_where_nothing_would_be_saved(cli):
    default = b"070701".ljust(512, b"\0")
    for codec, inner in [("xz", compress("gzip", default)), ("xz", compress("gzip", real_code())),
                         ("lz4", compress("xz", default + real_code()))]:
        cli.pack(with_initramfs(inner), "--codec", codec, *ANY_FACTS)
        assert "initramfs" not in cli.warnings
