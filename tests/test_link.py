"""An image holds only the parts of the stub that it uses."""
import subprocess

import pytest
from inputs import linux_image, tree, word_at

from qemu import sample
from qemu.build import built

pytest_plugins = ["commands"]

IMAGE = linux_image()


def functions(cli, *options):
    listing = subprocess.run(["nm", cli.file(cli.pack(IMAGE, "--format", "elf", *options), "elf")],
                             stdout=subprocess.PIPE, text=True, check=True).stdout
    return {line.split()[2] for line in listing.splitlines()}


def code_size(zimage):
    """The plain code, and the overlay when it is unpacked."""
    descriptor = word_at(zimage, 0x64)
    return descriptor + word_at(zimage, descriptor + 0x34)


@pytest.mark.parametrize("function, options", [
    ("report_progress", ["--banner"]),
    ("semihosting_put", ["--console", "semihosting"]),
    ("registers_write", ["--write-reg", "4=5"]),
    ("watchdog_move", ["--watchdog-reg", "4=5"]),
    ("reset_board", ["--on-failure", "reset"]),
    ("trace_finish", ["--trace"]),
    ("is_dropped", ["--drop-arg", "root"]),
    ("check_packed_tree", ["--dtb"]),
    ("merge_write_line", ["--merge-cmdline", "extend"]),
    ("join_rootblock", ["--merge-cmdline", "rootblock"]),
])
def test_part_is_there_only_when_asked_for(cli, function, options):
    options = options + [cli.file(tree(), "dtb")] * (options == ["--dtb"])
    assert function in functions(cli, *options) - functions(cli)
    assert code_size(cli.pack(IMAGE, *options)) > code_size(cli.pack(IMAGE))


def test_what_only_a_part_needs_goes_with_it(cli):
    assert "set_serial" in functions(cli) - functions(cli, "--ignore-trailing-dtb")
    assert b"DTB damaged" not in cli.pack(IMAGE)
    assert b"DTB damaged" in cli.pack(IMAGE, "--dtb", cli.file(tree(), "dtb"))


def test_what_runs_only_in_the_work_area_is_in_the_overlay(codec):
    symbols = sample.symbols(built(f"stubs/{codec}.elf"))
    overlay = symbols["boot_in_work_area"]
    assert symbols["codec_decode"] > overlay and symbols["fdt_splice_"] > overlay
    assert symbols["report_failure"] < symbols["piggy_data"] < overlay
