"""Real EDK2, a key for it to trust, and a TPM."""
import re
import socket
import struct
import subprocess
import uuid
import zlib
from contextlib import contextmanager

import pytest
from loaders import RAM_SIZE

from qemu.machine import TIMEOUT, Machine

EDK2 = "/usr/share/AAVMF/AAVMF32_CODE.fd"
GLOBAL_VARIABLES = "8be4df61-93ca-11d2-aa0d-00e098032b8c"
SECURITY_VARIABLES = "d719b2cb-3d3a-4596-a3bc-dad00e67656f"
PKCS7_CERTIFICATE = "4aafd29d-68df-49ee-8aa9-347d375665a7"
STORED_AND_AUTHENTICATED = struct.pack("<I", 0x27)
TIME = struct.pack("<H2B12x", 2025, 1, 1)
CONTENT_INFO_SIZE = 19  # what openssl puts before PKCS #7's SignedData


def tool(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def make_key(path):
    """With its certificate, in one file."""
    tool("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
         "-keyout", path, "-out", path)


def sign(source, path, key):
    done = subprocess.run(["sbsign", "--key", key, "--cert", key, "--output", path, source],
                          capture_output=True, text=True, check=True, timeout=60)
    assert "warning" not in done.stderr, "the signature may leave out part of the file"
    assert "verification OK" in tool("sbverify", "--cert", key, path)


@pytest.fixture(scope="session")
def key(once):
    return once("key", make_key)


@pytest.fixture(scope="session")
def signed(once, key):
    """signed(PATH) is the path of a signed copy, which sbverify has accepted."""
    return lambda source: once(("signed", source), lambda path: sign(source, path, key))


@pytest.fixture
def volume(tmp_path):
    """The files of the boot medium."""
    (tmp_path / "volume").mkdir()
    return tmp_path / "volume"


def disk(volume):
    return ["-drive", f"if=none,id=disk,format=raw,snapshot=on,file=fat:{volume}",
            "-device", "virtio-blk-device,drive=disk"]


def edk2(board, *arguments, firmware=EDK2, inherit=()):
    return Machine(board, RAM_SIZE, ["-bios", firmware, "-boot", "menu=on,splash-time=0",
                                     *arguments], inherit=inherit)


def _signed_variable(name, guid, value, key):
    """Debian 13's sbvarsign makes signatures that Debian 12's EDK2 refuses."""
    signature = subprocess.run(
        ["openssl", "smime", "-sign", "-binary", "-noattr", "-md", "sha256", "-outform", "der",
         "-signer", key],
        input=name.encode("utf-16-le") + guid + STORED_AND_AUTHENTICATED + TIME + value,
        stdout=subprocess.PIPE, check=True, timeout=60).stdout[CONTENT_INFO_SIZE:]
    header = struct.pack("<I2H16s", 24 + len(signature), 0x200, 0xEF1,
                         uuid.UUID(PKCS7_CERTIFICATE).bytes_le)
    return TIME + header + signature + value


def enrolment(key, folder):
    """A file for the UEFI shell's `dmpstore -l`. It turns Secure Boot on, with this key alone."""
    certificate, signatures = folder / "der", folder / "list"
    tool("openssl", "x509", "-in", key, "-outform", "der", "-out", certificate)
    tool("sbsiglist", "--owner", GLOBAL_VARIABLES, "--type", "x509", "--output", signatures,
         certificate)
    records = b""
    for name, vendor in ("db", SECURITY_VARIABLES), ("PK", GLOBAL_VARIABLES):
        wide_name, guid = f"{name}\0".encode("utf-16-le"), uuid.UUID(vendor).bytes_le
        data = _signed_variable(name, guid, signatures.read_bytes(), key)
        record = (struct.pack("<2I", len(wide_name), len(data)) + wide_name + guid
                  + STORED_AND_AUTHENTICATED + data)
        records += record + struct.pack("<I", zlib.crc32(record))
    return records


@contextmanager
def tpm(folder):
    """Runs swtpm. Gives QEMU's arguments, and the file that QEMU must inherit."""
    ours, theirs = socket.socketpair()
    with ours, theirs, subprocess.Popen(
            ["timeout", str(TIMEOUT), "swtpm", "socket", "--tpm2", "--tpmstate", f"dir={folder}",
             "--log", f"file={folder}/tpm.log,level=20",
             "--ctrl", f"type=unixio,clientfd={theirs.fileno()}"],
            pass_fds=[theirs.fileno()]) as process:
        try:
            yield (["-chardev", f"socket,id=swtpm,fd={ours.fileno()}",
                    "-tpmdev", "emulator,id=tpm,chardev=swtpm",
                    "-device", "tpm-tis-device,tpmdev=tpm"], ours.fileno())
        finally:
            process.terminate()


def tpm_commands(folder):
    """Those that the TPM has received."""
    dumps = re.findall(r"SWTPM_IO_Read.*\n((?:[ 0-9A-F]+\n)+)", (folder / "tpm.log").read_text())
    return [bytes.fromhex(dump) for dump in dumps]
