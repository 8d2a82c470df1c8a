"""The fixture `cli`, which runs the packer's commands on bytes, with and without sanitizers."""
import functools
import json
import subprocess

import pytest


def tool(*arguments, **options):
    """What another program prints."""
    return subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True,
                          **options).stdout


class Commands:
    def __init__(self, piggy, folder):
        self.piggy, self.folder = piggy, folder
        self.output = folder / "output"
        self.warnings = ""

    def file(self, data, name="input"):
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def _write(self, command, data, *options, **how):
        self.warnings = self.piggy(command, self.file(data), "-o", self.output, *options,
                                   **how).stderr
        return self.output.read_bytes()

    def pack(self, data, *options, **how):
        return self._write("pack", data, "--codec", "lz4", *options, **how)

    def unpack(self, data, *options, **how):
        return self._write("unpack", data, *options, **how)

    def inspect(self, data):
        return json.loads(self.piggy("inspect", "--json", self.file(data)).stdout)

    def layers(self, data):
        return [layer["kind"] for layer in self.inspect(data)["layers"]]

    def verify(self, data, status=0):
        return self.piggy("verify", self.file(data), status=status).stderr

    def refusal(self, data, *options, command="pack", status=1, **how):
        """The one line of a command that fails, and that must leave its old output alone."""
        source = self.file(data) if isinstance(data, bytes) else data
        self.output.write_bytes(b"old")
        before = set(self.folder.iterdir())
        quick = ["--codec", "lz4"] if command == "pack" else []
        done = self.piggy(command, source, "-o", self.output, *quick, *options, status=status,
                          **how)
        assert self.output.read_bytes() == b"old" and set(self.folder.iterdir()) == before
        [line] = done.stderr.splitlines()
        assert line.startswith("piggy: ") and not done.stdout
        return line


@pytest.fixture(params=["piggy", "sanitized/piggy"], ids=["plain", "sanitized"])
def cli(request, piggy, tmp_path, monkeypatch):
    for options in "ASAN_OPTIONS", "UBSAN_OPTIONS":
        monkeypatch.setenv(options, "exitcode=99")  # their usual 1 would pass for a refusal
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    return Commands(functools.partial(piggy, program=request.param), tmp_path)
