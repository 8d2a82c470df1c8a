"""Runs the cmocka programs of tests/unit."""
import subprocess

import pytest

from qemu.build import ROOT, built


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/test_*.c")))
def test_cmocka_program(name):
    done = subprocess.run([built(f"unit/{name}")], cwd=ROOT, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, errors="replace", timeout=1800, check=False)
    assert done.returncode == 0 and "[  PASSED  ]" in done.stdout, done.stdout
