"""Finds what make builds, and builds it first if need be."""
import fcntl
import functools
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = os.environ.get("BUILD", "build")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps out the other test processes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@functools.cache
def built(name: str) -> Path:
    """The path of an up-to-date file in the build folder, such as "piggy"."""
    target = f"{BUILD}/{name}"
    if target not in os.environ.get("UP_TO_DATE", "").split():
        with locked(ROOT / BUILD / ".lock"):
            subprocess.run(["make", "-s", "-C", ROOT, f"BUILD={BUILD}", target], check=True)
    return ROOT / target
