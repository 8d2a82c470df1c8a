"""Fixtures for every test, and the line that ends a run."""
import hashlib
import os
import subprocess

import pytest

from qemu import sample
from qemu.build import ROOT, built, locked

pytest.register_assert_rewrite("booting", "commands", "loaders", "uefi")

CODECS = sorted(path.parent.name for path in ROOT.glob("lib/codec/*/build.mk"))


@pytest.fixture(params=CODECS)
def codec(request):
    """Repeats a test for each codec."""
    return request.param


@pytest.fixture(scope="session")
def piggy():
    """piggy(ARGUMENT..., status=0) runs the packer and returns the finished process."""
    def run(*arguments, status=0, program="piggy", **options):
        options.setdefault("text", True)
        done = subprocess.run([built(program), *map(str, arguments)], capture_output=True,
                              timeout=1800, check=False, **options)
        assert status is None or done.returncode == status, done.stderr
        return done
    return run


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(KEY, make) is a file that make(path) writes once for all test processes. Read only."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def file_for(key, make):
        path = folder / "once" / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        with locked(path.with_suffix(".lock")):
            if not path.exists():
                make(path.with_suffix(".new"))
                path.with_suffix(".new").rename(path)
        return path
    return file_for


@pytest.fixture(scope="session")
def packed(piggy, once):
    """packed(INPUT, CODEC, OPTION...) is the path of that image, packed once in a run."""
    def pack(source, codec, *options):
        arguments = ["pack", *map(str, (source, "--codec", codec, *options))]
        return once(arguments, lambda path: piggy(*arguments, "-o", path))
    return pack


@pytest.fixture(scope="session")
def zimage(packed):
    """zimage(OPTION..., codec=, flavour=) is the path of the sample kernel, packed."""
    def pack(*options, codec="gzip", flavour="arm"):
        return packed(sample.vmlinux(flavour), codec, *options)
    return pack


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput") and not config.option.collectonly:
        passed, failed, broken, skipped = (len(reporter.stats.get(outcome, []))
                                           for outcome in ("passed", "failed", "error", "skipped"))
        reporter.write_line(f"{passed} passed, {failed + broken} failed"
                            + (f", {skipped} skipped" if skipped else ""))
