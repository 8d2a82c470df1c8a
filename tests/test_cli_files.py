"""Reading and writing files: what an output keeps, and what a failure leaves."""
import os
import resource
import signal
import subprocess
import time

import pytest
from inputs import linux_image, linux_zimage, tree, vmlinux

from qemu.build import built

pytest_plugins = ["commands"]

IMAGE = linux_image()
ZIMAGE = linux_zimage(IMAGE)
NOBODY = 65534

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def test_paths_that_cannot_be_read(cli):
    assert "Is a directory" in cli.refusal(cli.folder)
    assert r"no\x0asuch: No such file" in cli.refusal(cli.folder / "no\nsuch")
    assert "not a device tree" in cli.refusal(IMAGE, "--dtb", cli.file(b"text", "dtb"))
    assert "no device tree" in cli.refusal(IMAGE, "--dtb", cli.folder / "x", command="unpack")


def test_paths_that_cannot_be_written(cli):
    (cli.folder / "loop").symlink_to("loop")
    assert "symbolic links" in cli.refusal(IMAGE, "-o", cli.folder / "loop")
    assert "No such file" in cli.refusal(IMAGE, "-o", cli.folder / "missing/zImage")
    assert "Is a directory" in cli.refusal(IMAGE, "-o", cli.folder)
    assert "No space left" in cli.refusal(IMAGE, "-o", "/dev/full")
    assert "No such file" in cli.refusal(ZIMAGE + tree(), "--dtb", cli.folder / "missing/dtb",
                                         command="unpack")


def test_write_that_fails_halfway_leaves_nothing_behind(cli):
    assert "cannot write" in cli.refusal(
        IMAGE, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))


def test_output_keeps_its_link_and_its_mode(cli):
    target = cli.file(b"old", "target")
    target.chmod(0o640)
    cli.output.symlink_to(target)
    assert cli.unpack(ZIMAGE) == IMAGE == target.read_bytes()
    assert cli.output.is_symlink() and target.stat().st_mode & 0o777 == 0o640


def test_dangling_link_gets_its_target(cli):
    cli.output.symlink_to("not yet")
    assert cli.unpack(ZIMAGE) == IMAGE == (cli.folder / "not yet").read_bytes()
    assert cli.output.is_symlink()


@as_root
def test_output_keeps_its_owner_and_attributes(cli):
    cli.output.write_bytes(b"old")
    os.chown(cli.output, NOBODY, NOBODY)
    os.setxattr(cli.output, "trusted.slot", b"a")
    assert cli.unpack(ZIMAGE) == IMAGE
    assert (cli.output.stat().st_uid, cli.output.stat().st_gid) == (NOBODY, NOBODY)
    assert os.getxattr(cli.output, "trusted.slot") == b"a"


@as_root
def test_user_who_cannot_give_a_file_away_writes_over_it(cli):
    cli.output.write_bytes(bytes(2 * len(IMAGE)))
    os.chown(cli.output, NOBODY, NOBODY)
    subprocess.run(["setpriv", "--bounding-set=-chown", built("piggy"), "unpack", cli.file(ZIMAGE),
                    "-o", cli.output], check=True)
    assert cli.output.read_bytes() == IMAGE and cli.output.stat().st_uid == NOBODY
    assert len(list(cli.folder.iterdir())) == 2


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_standard_output_by_name_is_not_replaced(cli, path):
    cli.output.write_bytes(b"before")
    with cli.output.open("ab") as log:
        subprocess.run([built("piggy"), "unpack", cli.file(ZIMAGE), "-o", path], stdout=log,
                       check=True)
        log.write(b"after")
    assert cli.output.read_bytes() == b"before" + IMAGE + b"after"


def test_one_file_cannot_be_two_outputs(cli):
    (cli.folder / "alias").symlink_to(cli.output.name)
    for path in cli.output, cli.folder / "alias":
        assert "two outputs" in cli.refusal(ZIMAGE + tree(), "--dtb", path, command="unpack")


def test_signal_leaves_no_temporary_file(cli):
    """Nobody opens the pipe, so the Image waits in its temporary file."""
    source = cli.file(ZIMAGE + tree())
    cli.output.write_bytes(b"old")
    os.mkfifo(cli.folder / "pipe")
    before = set(cli.folder.iterdir())
    with subprocess.Popen([built("piggy"), "unpack", source, "-o", cli.output, "--dtb",
                           cli.folder / "pipe"]) as process:
        while set(cli.folder.iterdir()) == before and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert set(cli.folder.iterdir()) == before and cli.output.read_bytes() == b"old"


def test_vmlinux_is_replaced_in_place_only_on_request(cli):
    source = cli.file(vmlinux(IMAGE), "vmlinux")
    assert "symbols" in cli.piggy("pack", source, "-o", source, status=1).stderr
    assert source.read_bytes() == vmlinux(IMAGE)
    cli.piggy("pack", source, "-o", source, "--codec", "lz4", "--format", "zimage")
    assert cli.unpack(source.read_bytes()) == IMAGE


@pytest.mark.parametrize("data", [IMAGE, vmlinux(IMAGE)], ids=["read", "mapped"])
def test_input_that_shrinks_later_does_no_harm(cli, data):
    """The packer waits for the tree, with the kernel loaded."""
    source, expected = cli.file(data, "kernel"), cli.pack(data, "--dtb", cli.file(tree(), "dtb"))
    os.mkfifo(cli.folder / "pipe")
    with subprocess.Popen([built("piggy"), "pack", source, "-o", cli.output, "--codec", "lz4",
                           "--dtb", cli.folder / "pipe"]) as process:
        with (cli.folder / "pipe").open("wb") as pipe:
            os.truncate(source, 0)
            pipe.write(tree())
    assert process.returncode == 0 and cli.output.read_bytes() == expected
