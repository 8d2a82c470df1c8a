"""Under EDK2 with all that it offers: a repack beside Linux's own EFI stub, and Secure Boot."""
import base64
import hashlib
import io
import re
import shutil
import struct

import pytest
from inputs import flipped
from loaders import RAM_SIZE, final_report, shell
from uefi import disk, edk2, enrolment, make_key, sign, tpm, tpm_commands

from qemu import debian
from qemu.boards import BOARDS
from qemu.build import built
from qemu.handoff import device_tree, tree_source

pytest_plugins = ["uefi"]
pytestmark = pytest.mark.exhaustive

BOARD = BOARDS["virt"]
BOOTARGS = "console=ttyAMA0 quiet video=efifb:1024x768 efi=disable_early_pci_dma"
DEVICES = ["-device", "ramfb", "-device", "pci-bridge,id=bridge,chassis_nr=1,addr=1",
           "-device", "virtio-rng-pci,bus=bridge,addr=1",
           "-M", "dtb-randomness=off"]  # so the only seed is the firmware's
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys; mount -t proc proc /proc; mount -t sysfs sys /sys; dmesg -n 1
show() { echo "<$1>"; shift; "$@"; echo "</>"; }
show dmesg dmesg
show cmdline cat /proc/cmdline
show tree base64 /sys/firmware/fdt
show ram grep -E 'System RAM|Kernel' /proc/iomem
show bridge hexdump -s 4 -n 2 -e '"%u"' /sys/bus/pci/devices/0000:00:01.0/config
echo finished; sleep 1000
"""
SHA256, BUS_MASTER, PCR_EXTEND, NO_ACTION = 11, 4, 0x182, 3
DIGEST_SIZES = {4: 20, SHA256: 32, 12: 48, 13: 64}


def read(stream, layout):
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def read_sha256(stream, byte_order):
    """From a list of digests."""
    digests = {}
    for _ in range(*read(stream, f"{byte_order}I")):
        [algorithm] = read(stream, f"{byte_order}H")
        digests[algorithm] = stream.read(DIGEST_SIZES[algorithm])
    return digests[SHA256]


def measured(folder):
    """The PCR and the digest of each measurement that the TPM has seen."""
    for command in map(io.BytesIO, tpm_commands(folder)):
        if read(command, ">6xI") == (PCR_EXTEND,):
            pcr, session_size = read(command, ">2I")
            command.read(session_size)
            yield pcr, read_sha256(command, ">")


def logged(ram, tables):
    """The same from the entry's log and the firmware's final events, as Linux joins them."""
    def next_event():
        pcr, kind = read(ram, "<2I")
        digest = read_sha256(ram, "<")
        ram.read(*read(ram, "<I"))
        return [(pcr, digest)] * (kind != NO_ACTION)

    ram.seek(tables["TPMEventLog"] - BOARD.ram_base)
    size, repeated_size = read(ram, "<2Ix")
    end = ram.tell() + size
    ram.read(*read(ram, "<28xI"))
    while ram.tell() < end:
        yield from next_event()
    assert ram.tell() == end
    ram.seek(tables["TPMFinalLog"] - BOARD.ram_base)
    _, count = read(ram, "<2Q")
    first_new = ram.tell() + repeated_size
    for offset, event in [(ram.tell(), next_event()) for _ in range(count)]:
        yield from event * (offset >= first_new)


def what_linux_reports(zimage, initrd, folder, check_log):
    folder.mkdir()
    with tpm(folder) as (tpm_arguments, tpm_socket), edk2(
            BOARD, "-kernel", zimage, "-initrd", initrd, "-append", BOOTARGS, *DEVICES,
            *tpm_arguments, "-M", "memory-backend=ram", "-object",
            f"memory-backend-file,id=ram,size={RAM_SIZE},share=on,mem-path={folder}/ram",
            firmware=built("guest/edk2-secure.fd"), inherit=[tpm_socket]) as machine:
        machine.expect("finished")
    (folder / "console").write_text(machine.console)
    found = dict(re.findall(r"(?s)<(\w+)>\n(.*?)</>", machine.console))
    log = re.sub(r"(?m)^\[.*?\] ", "", found.pop("dmesg"))
    [line] = re.findall(r"efi: .*MEMATTR=.*", log)
    tables = {name: int(address, 16) for name, address in re.findall(r"(\w+)=(0x\w+)", line)}
    events = list(measured(folder))
    with open(folder / "ram", "rb") as ram:  # Debian's kernel has no driver for QEMU's TPM
        if check_log:
            assert list(logged(ram, tables)) == events and "Firmware Bug" not in log
    (folder / "ram").unlink()
    tree = tree_source(base64.b64decode(found["tree"]))
    return found | {
        # Linux 6.1 passes the initrd in a table. The entry uses the tree, which any kernel reads.
        "tables": set(tables) - {"INITRD"},
        "tree": re.sub(r"\s*linux,initrd-.*|(?<=mmap-start).*|(?<=mmap-size).*", "", tree),
        "log": re.findall(r"(?m)^(?:efifb|fb0|secureboot|random: crng|Freeing initrd|Remapping|"
                          r".*fix your firmware).*", re.sub(r"(?<=framebuffer at )\w+", "", log)),
        "seeded before timers": log.index("random: crng init done") < log.index("sched_clock"),
        "total memory": re.search(r"Memory: \d+K/(\d+)K", log)[1],
        "PCRs": [pcr for pcr, _ in events],
        "PCR 9": [digest for pcr, digest in events if pcr == 9]}


def test_linux_gets_from_a_repack_what_it_gets_from_its_own_stub(packed, tmp_path):
    (tmp_path / "init").write_text(INIT)
    shell(f"chmod +x init; (cat {built('guest/kexec.cpio')}; echo init | cpio --quiet -o -H newc)"
          " >initrd", tmp_path)
    original, initrd = debian.kernel("armmp"), tmp_path / "initrd"
    # Here Linux's own wrapper overwrites the firmware's final events.
    expected = what_linux_reports(original, initrd, tmp_path / "original", check_log=False)
    found = what_linux_reports(packed(original, "lz4"), initrd, tmp_path / "repack", check_log=True)
    assert found == expected
    assert {"RNG", "MEMRESERVE", "TPMEventLog"} <= found["tables"] and found["seeded before timers"]
    assert any(line.startswith("efifb: mode is 1024x768x32") for line in found["log"])
    assert found["PCR 9"][1:] == [hashlib.sha256(initrd.read_bytes()).digest()]
    assert not int(found["bridge"]) & BUS_MASTER


def test_secure_boot_runs_only_what_the_owner_has_signed(zimage, key, signed, volume, tmp_path):
    (tmp_path / "packed.dtb").write_bytes(device_tree(BOARD, [], more='model = "packed";'))
    (volume / "named.dtb").write_bytes(device_tree(BOARD, [], more='model = "named";'))
    (volume / "keys").write_bytes(enrolment(key, tmp_path))
    unsigned = zimage("--efi", "--cmdline=built-in", "--cmdline-from=both",
                      "--dtb", tmp_path / "packed.dtb")
    whole = signed(unsigned).read_bytes()
    make_key(tmp_path / "other")
    sign(unsigned, tmp_path / "foreign", tmp_path / "other")
    places = {"header": 0x28, "settings": whole.index(b"built-in"), "payload": len(whole) // 2,
              "program": whole.index(b"EFIT") + 4, "tree": whole.rindex(b"packed")}
    refused = {"unsigned": unsigned.read_bytes(), "foreign": (tmp_path / "foreign").read_bytes(),
               **{name: flipped(whole, offset) for name, offset in places.items()}}
    for name, data in refused.items():
        (volume / f"{name}.efi").write_bytes(data)
    shutil.copy(signed(unsigned), volume / "signed.efi")
    with edk2(BOARD, *disk(volume), firmware=built("guest/edk2-secure.fd")) as machine:
        machine.expect("or any other key")
        for command, answer in [(" fs0:", "FS0:"), ("dmpstore -all -l keys", "PK"),
                                *((name, "Access Denied|Security Violation") for name in refused)]:
            machine.type(f"{command}\r")
            machine.expect(answer)
        machine.type("signed dtb=named.dtb\r")
        machine.wait()
        report = final_report(machine)
    assert "Failed to set variable" not in machine.console
    assert "dtb= is ignored under Secure Boot" in machine.console
    assert report.text("model") == "packed"
