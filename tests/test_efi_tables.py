"""What the EFI entry gives the kernel besides its tree, and how it follows Linux's own stub."""
import gzip
import struct

import pytest
from booting import PAGE
from efi_devices import (DEFAULT_BYTE, GIVES_DEFAULT, GIVES_RAW, LINE_PADDING, RAW_BYTE, STORED,
                         Devices, Log, Mode, Pci)
from efi_mock import BOOT_DATA, EfiBoot, Firmware

from qemu import debian, sample
from qemu.boards import CORES, MIB
from qemu.entry import SCTLR_M
from qemu.handoff import tree_source
from qemu.layout import INITRD

pytest_plugins = ["commands"]

ACPI_RECLAIM, UNSUPPORTED = 9, 0x80000003
RGB, BGR, MASKED, NO_FRAMEBUFFER = range(4)
MODES = [Mode(800, 600, BGR), Mode(1920, 1200, NO_FRAMEBUFFER),
         Mode(1024, 768, MASKED, (0xF800, 0x07E0, 0x001F, 0)), Mode(1024, 768, RGB),
         Mode(1024, 768, BGR)]
SCREEN = struct.Struct("<15xB2x3H2I4xH8s4xH2x2I2x128s")
WIPE = "MemoryOverwriteRequestControl"
LPAE_CHECK = struct.pack("<3I", 0xEE103F91, 0xE203300F, 0xE3530005)


@pytest.fixture
def kernel(packed, once):
    """The sample kernel, packed, with the texts by which the packer knows a Linux."""
    def make(*options, version="6.1", texts=b"linux,uefi-system-table\0noresume\0", start=b""):
        data = (start + sample.image() + f"Linux version {version}.0 (a@b) #1\n\0".encode() + texts)
        bss_size = sample.offset_of("__bss_stop") - sample.offset_of("__bss_start")
        return packed(once(data, lambda path: path.write_bytes(data)), "lz4", "--efi",
                      "--text-offset=32K", f"--bss-size={bss_size}", *options)
    return make


def booted(zimage, options="quiet", **devices):
    result = EfiBoot(zimage, Firmware(options=options, devices=Devices(**devices)))
    result.assert_booted(bootargs=options)
    return result


def sized(data):
    return struct.pack("<I", len(data)) + data


def test_tables_that_need_no_device(kernel):
    result = booted(kernel())
    assert set(result.devices.tables) == {"tree", "reservations", "processor"}
    assert result.devices.table("reservations", 24) == bytes(24) and not result.run.complaint
    for status, control in struct.iter_unpack("<2I", result.devices.table("processor", 16)):
        assert status & 0x1F == 0x13 and control & SCTLR_M


def test_reservations_of_an_earlier_kernel_stay(kernel):
    result = booted(kernel(), tables={"reservations": b"earlier"})
    assert result.devices.table("reservations", 7) == b"earlier"


def test_boots_if_no_table_can_be_installed(kernel):
    result = booted(kernel(), pool_is_full=True, generator=GIVES_RAW, log=Log(1, []),
                    tables={"seed": sized(b"loader's")})
    assert set(result.devices.tables) == {"tree", "seed"}
    assert result.devices.table("seed", 12) == sized(b"loader's")
    assert "8000000e installing table" in result.run.complaint


@pytest.mark.parametrize("devices, seed", [
    ({"generator": GIVES_RAW | GIVES_DEFAULT}, RAW_BYTE * 32),
    ({"generator": GIVES_DEFAULT, "tables": {"seed": sized(bytes(513))}}, DEFAULT_BYTE * 32),
    ({"variables": {"RandomSeed": (STORED, b"stored")}}, b"stored"),
    ({"variables": {"RandomSeed": (STORED, b"stored")}, "variables_are_locked": True,
      "generator": GIVES_RAW}, RAW_BYTE * 32)],
    ids=["raw", "no raw, and a damaged table", "stored", "stored for ever"])
def test_seed(kernel, devices, seed):
    assert booted(kernel(), **devices).devices.table("seed", 4 + len(seed)) == sized(seed)


def test_seeds_are_joined_and_none_is_left_for_another_use(kernel):
    found = booted(kernel(), generator=GIVES_RAW, tables={"seed": sized(b"loader's")},
                   variables={"RandomSeed": (STORED, b"stored")}).devices
    assert found.table("seed", 50) == sized(RAW_BYTE * 32 + b"storedloader's")
    assert found.memory_type("seed") == ACPI_RECLAIM
    assert found.first_given_table(12) == sized(bytes(8)) and not found.variables


@pytest.mark.parametrize("video, number, complaint", [
    ("", 0, None), ("auto", 3, None), ("nowc,mode=2", 2, None), ("1024x768", 2, None),
    ("1024x768-32", 3, None), ("auto video=efifb:1024x768-bgr,nowc", 4, None),
    ("mode=1", 0, "cannot set the mode"), ("autox,1024x -- video=efifb:auto", 0, None),
    ("list", 0, "mode=3: 1024x768, 32 bits rgb")])
def test_framebuffer(kernel, video, number, complaint):
    edid = bytes(range(256))
    result = booted(kernel(), f"video=efifb:{video}", modes=MODES, edid=edid,
                    framebuffer=0x1_2000_0000)
    width, height, kind, _ = MODES[number]
    depth, colours = {RGB: (32, [8, 0, 8, 8, 8, 16, 8, 24]), BGR: (32, [8, 16, 8, 8, 8, 0, 8, 24]),
                      MASKED: (16, [5, 11, 6, 5, 5, 0, 0, 0])}[kind]
    line = (width + LINE_PADDING) * depth // 8
    assert result.devices.table("screen", SCREEN.size) == SCREEN.pack(
        0x70, width, height, depth, 0x20000000, line * height, line, bytes(colours), 1, 3, 1,
        edid[:128])
    assert complaint in result.run.semihosting if complaint else not result.run.complaint


def test_display_without_a_framebuffer_is_not_described(kernel):
    assert "screen" not in booted(kernel(), modes=MODES[1:]).devices.tables


def sha1_event(data):
    return bytes(28) + sized(data)


def agile_event(data):
    return struct.pack("<3IH20xH32x", 4, 13, 2, 4, 11) + sized(data)


FIRST_EVENT = sha1_event(b"Spec ID Event03".ljust(24, b"\0")
                         + struct.pack("<I4Hx", 2, 11, 32, 4, 20))


@pytest.mark.parametrize("log, final", [
    (Log(2, [FIRST_EVENT, agile_event(b"odd"), agile_event(b"x"), agile_event(b"last")]), 2),
    (Log(2, [FIRST_EVENT]), 0), (Log(1, [sha1_event(b"one"), sha1_event(b"other")]), 0),
    (Log(2, []), 0)], ids=["agile", "only its header", "SHA-1", "empty"])
def test_tpm_log(kernel, log, final):
    events, repeated = b"".join(log.events), b"".join(log.events[len(log.events) - final:])
    found = booted(kernel(), log=log,
                   tables={"final events": struct.pack("<2Q", 1, final) + repeated}).devices
    assert found.table("tpm log", 9 + len(events)) == \
        struct.pack("<2IB", len(events), len(repeated), log.format) + events


def tagged(tag, text):
    event = struct.pack("<IH3I", 14, 1, 9, 6, tag) + sized(text + b"\0")
    return struct.pack("<I", 4 + len(event)) + event


OPTIONS_MEASURED = "quiet\0".encode("utf-16-le"), tagged(0x8F3B22ED, b"LOADED_IMAGE::LoadOptions")
INITRD_MEASURED = INITRD, tagged(0x8F3B22EC, b"Linux initrd")


@pytest.mark.parametrize("traits, expected", [
    ("", [OPTIONS_MEASURED, INITRD_MEASURED]), ("unmeasured-options", [INITRD_MEASURED]),
    ("unmeasured-initrd,unmeasured-options", [])], ids=["both", "initrd", "none"])
def test_measurements(kernel, traits, expected):
    result = booted(kernel(f"--efi-traits={traits}"), log=Log(2, []))
    assert result.devices.measurements == expected


def test_boots_if_the_tpm_fails(kernel):
    result = booted(kernel(), log=Log(2, []), tpm_status=UNSUPPORTED)
    assert "EFI error 80000003 measuring" in result.run.complaint


@pytest.mark.parametrize("traits, before, after", [
    ("", (STORED, b"\0"), (STORED, b"\0")), ("wipe-ram", (STORED, b"\0"), (STORED, b"\1")),
    ("wipe-ram", (0, b""), None)], ids=["not asked", "asked", "firmware cannot"])
def test_request_to_wipe_ram(kernel, traits, before, after):
    result = booted(kernel(f"--efi-traits={traits}"), variables={WIPE: before})
    assert result.devices.variables.get(WIPE) == after


@pytest.mark.parametrize("options, is_stopped", [
    ("efi=nochunk", False), ('efi="nochunk,disable_early_pci_dma"', True),
    ("efi=disable_early_pci_dma efi=no_disable_early_pci_dma", False)])
def test_pci_dma(kernel, options, is_stopped):
    bridge, near, far, display = devices = [Pci(0, True, 7, 0x0604), Pci(0, True, 7, 0x0200),
                                            Pci(1, True, 7, 0x0200), Pci(1, True, 7, 0x0300)]
    stopped = [bridge._replace(command=3), near, far._replace(is_connected=False), display]
    result = booted(kernel(), options, pci=devices)
    assert result.devices.pci == (stopped if is_stopped else devices)


@pytest.mark.parametrize("options, services",
                         [("efi=debug,novamap", 0xFFFF), ("efi=debug", 0xFF7F)])
def test_runtime_services_stay_in_place(kernel, options, services):
    firmware = Firmware(options=options, virtual_map_status=UNSUPPORTED, devices=Devices(
        tables={"runtime properties": struct.pack("<2HI", 1, 8, services)}))
    result = EfiBoot(kernel(), firmware)
    assert [region.virtual - region.span.start for region in result.runtime_regions] == [0, 0]
    assert f"kernel at {result.report['start']:08x}, DTB at" in result.run.complaint


def test_older_kernels_mark_unmapped_services_with_zero(kernel):
    result = EfiBoot(kernel(version="6.0"), Firmware(virtual_map_status=UNSUPPORTED))
    assert [region.virtual for region in result.runtime_regions] == [0, 0]


@pytest.mark.parametrize("texts, options, start", [
    (b"", "quiet", 0x37400000), (b"", "nokaslr", 0x20000000), (b"noresume\0", "quiet", 0x20000000)])
def test_runtime_services_move_at_random_without_hibernation(kernel, texts, options, start):
    """The generator's 0xC0C0 picks the 186th of 248 places."""
    image = kernel(texts=b"linux,uefi-system-table\0" + texts)
    result = booted(image, options, generator=GIVES_RAW)
    assert result.runtime_regions[0].virtual == start


def test_packed_line_has_options_too(kernel):
    result = EfiBoot(kernel("--cmdline=noinitrd", "--cmdline-from=both"), Firmware(options="quiet"))
    result.assert_booted(bootargs="quiet noinitrd", initrd=False)


def ikconfig(*lines):
    text = "".join(f"\n{line}" for line in ("CONFIG_ARM=y", "CONFIG_EFI_STUB=y", *lines, ""))
    return b"IKCFG_ST" + gzip.compress(text.encode(), mtime=0)


@pytest.mark.parametrize("use, has_initrd, is_stopped", [
    ("FROM_BOOTLOADER", True, False), ("EXTEND", False, False), ("FORCE", False, True)])
def test_options_built_into_the_kernel(kernel, use, has_initrd, is_stopped):
    options = "efi=no_disable_early_pci_dma"
    image = kernel(texts=ikconfig(r'CONFIG_CMDLINE="a=\"b c\" noinitrd"', f"CONFIG_CMDLINE_{use}=y",
                                  "CONFIG_EFI_DISABLE_PCI_DMA=y"))
    result = EfiBoot(image, Firmware(options=options, devices=Devices(pci=[Pci(1, True, 7, 2)])))
    result.assert_booted(bootargs=options, initrd=has_initrd)
    assert result.devices.pci[0].is_connected != is_stopped


def test_traits_are_learnt_from_ikconfig(cli, kernel):
    image = kernel(texts=ikconfig("CONFIG_RESET_ATTACK_MITIGATION=y",
                                  "# CONFIG_EFI_ARMSTUB_DTB_LOADER is not set"))
    assert cli.inspect(image.read_bytes())["efi_traits"] == "wipe-ram,ignore-dtb"


@pytest.mark.parametrize("length", [1023, 1024])
def test_long_line_is_cut_between_arguments(kernel, length):
    line = "x" * (length - 10) + ' a="b c d"'
    EfiBoot(kernel(), Firmware(options=line)).assert_booted(
        bootargs=line if length == 1023 else line[:-10])


@pytest.mark.parametrize("version, base", [("5.10", 16 * MIB), ("5.11", 2 * MIB)])
def test_no_more_ram_is_lost_than_the_kernel_demands(kernel, version, base):
    firmware = Firmware(taken={range(3 * PAGE, 4 * PAGE): BOOT_DATA})
    EfiBoot(kernel(version=version), firmware).assert_booted(base)


def test_tree_is_the_firmwares_but_for_chosen_and_memreserve(kernel):
    result = EfiBoot(kernel(), Firmware(tree={"memreserve": [range(MIB, 2 * MIB)]}))
    result.assert_booted()
    found, expected = ([line for line in tree_source(tree).splitlines()
                        if "linux," not in line and "bootargs" not in line]
                       for tree in (result.tree, result.firmware.layout().handoff_bytes()))
    assert found == expected


def test_kernel_that_ignores_named_trees(kernel):
    result = booted(kernel("--efi-traits=ignore-dtb"), "dtb=absent")
    assert "dtb= is ignored" in result.run.complaint


def test_lpae_kernel_needs_such_a_core(kernel):
    lpae = kernel(start=LPAE_CHECK)
    assert EfiBoot(lpae).report
    for core in "cortex-a9", "arm1176":
        EfiBoot(lpae, Firmware(CORES[core])).assert_returned("needs LPAE")


def test_traits_follow_the_input_unless_told(cli, kernel):
    image = kernel("--efi-traits=ignore-dtb,wipe-ram").read_bytes()
    assert cli.inspect(image)["efi_traits"] == "wipe-ram,ignore-dtb"
    assert cli.pack(image) == image
    assert cli.pack(image, "--efi-traits=") == kernel().read_bytes()
    assert "unmeasured-initrd" in cli.refusal(image, "--efi-traits=wipe-ram,other", status=2)
    assert "give --efi" in cli.refusal(image, "--no-efi", "--efi-traits=wipe-ram")


@pytest.mark.parametrize("cli", ["piggy"], indirect=True)
def test_traits_are_learnt_from_linuxs_stub(cli):
    original = debian.kernel("armmp").read_bytes()
    assert cli.inspect(original)["efi_traits"] == "wipe-ram"
    for text in (WIPE.encode("utf-16-le"), b"Failed to load device tree", b"Linux initrd",
                 b"LoadOptions"):
        original = original.replace(text, bytes(len(text)))
    assert cli.inspect(original)["efi_traits"] == "ignore-dtb,unmeasured-initrd,unmeasured-options"
