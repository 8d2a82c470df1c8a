"""The EFI entry: in the packer, and on firmware that does what a test tells it to."""
import struct

import pytest
from booting import PAGE, boot, overlap
from efi_devices import STORED, VOLATILE, Devices
from efi_mock import (BOOT_DATA, FIRMWARE, NO_MACHINE_ID, RAM_SIZE, RESERVED, RUNTIME_DATA, EfiBoot,
                      Firmware)
from inputs import flipped

from qemu import sample
from qemu.boards import CORES, KIB, MIB
from qemu.build import built
from qemu.entry import ALIGNMENT_CHECKED, CACHES_ON, CACHES_ON_LPAE, CLEAN
from qemu.handoff import device_tree
from qemu.layout import INITRD, Layout

pytest_plugins = ["commands"]

RAM = CORES["cortex-a15"].ram_base
OWN_TREE = device_tree(CORES["cortex-a15"], [range(0, PAGE)], more='model = "packed";')
UNSUPPORTED, DEVICE_ERROR = 0x80000003, 0x80000007


@pytest.fixture
def image(zimage):
    return zimage("--efi", codec="lz4").read_bytes()


@pytest.fixture
def with_tree(cli, image):
    return cli.pack(image, "--dtb", cli.file(OWN_TREE, "own.dtb"))


def stream_offset(cli, data):
    return next(layer["offset"] for layer in cli.inspect(data)["layers"] if layer["kind"] == "lz4")


def test_entry_follows_the_input_unless_told(cli, zimage, image):
    plain = zimage(codec="lz4").read_bytes()
    assert cli.inspect(image)["efi_entry"] and not cli.inspect(plain)["efi_entry"]
    bare = cli.pack(sample.image(), "--text-offset=32K", "--bss-size=0")
    assert not cli.inspect(bare)["efi_entry"]
    assert cli.pack(plain) == cli.pack(image, "--no-efi") == plain
    assert cli.pack(image) == cli.pack(plain, "--efi") == cli.pack(image, "--reset") == image
    assert "contradict" in cli.refusal(plain, "--efi", "--no-efi", status=2)


def test_only_images_with_the_entry_pay_for_it(zimage, codec):
    plain, efi = (zimage(*option, codec=codec).read_bytes() for option in ([], ["--efi"]))
    program = built("kits/efi.bin").read_bytes()[12:]  # the packer fills in its header
    assert 0 <= len(efi) - len(plain) - len(program) < KIB and program in efi
    assert program[:64] not in plain


@pytest.mark.parametrize("container", ["uimage", "elf"])
def test_entry_survives_another_container(cli, with_tree, container):
    wrapped = cli.pack(with_tree, "--format", container)
    assert not cli.verify(wrapped)
    assert cli.pack(wrapped, "--format", "zimage") == with_tree


def test_verify_finds_damage_in_headers_and_program(cli, image):
    assert not cli.verify(image)
    for offset in (0, 0x3C, 0x80, 0x84, 0xA8, 0xD0, 0x138, 0x1F0, 0x224, len(image) - KIB):
        cli.verify(flipped(image, offset), status=1)


@pytest.mark.parametrize("core", ["sa1110", "arm926", "cortex-a15-hyp"])
def test_boots_as_a_plain_zimage_from_its_first_byte(image, core):
    boot(image, Layout(CORES[core])).assert_arrived()


def test_tree_can_be_appended_for_other_loaders(image):
    layout = Layout(atags=True)
    result = boot(image + device_tree(layout.board, [], more='model = "appended";'), layout)
    result.assert_entered()
    assert result.report.text("model") == "appended"


def test_every_codec(zimage, codec):
    result = EfiBoot(zimage("--efi", codec=codec))
    result.assert_booted()
    assert result.run.complaint is None and result.run.console == ""
    assert result.chosen("system-table") - RAM in range(FIRMWARE, RAM_SIZE)
    assert result.chosen("mmap-desc-ver") == 1


@pytest.mark.parametrize("flavour", ["thumb2", "be8"])
def test_other_kinds_of_kernel(zimage, flavour):
    EfiBoot(zimage("--efi", flavour=flavour)).assert_entered(flavour, machine_id=NO_MACHINE_ID)


@pytest.mark.parametrize("core, state", [
    ("arm1176", CACHES_ON), ("arm1176", CLEAN), ("cortex-a9", CACHES_ON),
    ("cortex-a9", ALIGNMENT_CHECKED), ("cortex-a7", CACHES_ON_LPAE), ("cortex-a15-hyp", CACHES_ON),
    ("cortex-a15-hyp", CLEAN)])
def test_right_on_real_caches(image, core, state):
    firmware = Firmware(CORES[core], state)
    result = EfiBoot(image, firmware)
    result.assert_booted()
    for verdict in result.verdicts():
        assert verdict.has_entered_kernel and not verdict.breaches


@pytest.mark.parametrize("options, bootargs", [
    ("root=é€\U0001f416 quiet", None), ("x=" + "long" * 700, None),
    ("a=\udc00".encode("utf-16-le", "surrogatepass"), "a=\ufffd"),
    ("one line\nanother", "one line"), ("no NUL".encode("utf-16-le") + b"!", "no NUL"),
    ("", "from-tree"), (b"", "from-tree"),
    (bytes.fromhex("4eac0881119f594d850ee21a522c59b2"), "from-tree")],
    ids=["unicode", "long", "half a pair", "lines", "unterminated", "empty", "absent", "binary"])
def test_load_options(image, options, bootargs):
    EfiBoot(image, Firmware(options=options)).assert_booted(bootargs=bootargs or options)


def test_boot_settings_apply(cli, image):
    result = EfiBoot(cli.pack(image, "--cmdline=packed", "--cmdline-from=both", "--drop-arg=root",
                              "--banner", "--ignore-trailing-dtb", "--ignore-loader-memory"),
                     Firmware(options="root=old quiet"))
    result.assert_booted(bootargs="quiet packed")
    assert "done, booting the kernel" in result.run.console


@pytest.mark.parametrize("tree", [{}, None, flipped(OWN_TREE, 9)],
                         ids=["over the firmware's", "alone", "beside a broken one"])
def test_packed_tree(with_tree, tree):
    result = EfiBoot(with_tree, Firmware(tree=tree))
    result.assert_booted()
    assert result.report.text("model") == "packed"


@pytest.mark.parametrize("tree, model", [({}, "test board"), (None, "packed")])
def test_tree_that_came_with_the_input_serves_only_for_want_of_another(cli, image, tree, model):
    assert EfiBoot(cli.pack(image + OWN_TREE), Firmware(tree=tree)).report.text("model") == model


def test_no_initrd(image):
    EfiBoot(image, Firmware(offered=None)).assert_booted(initrd=False)


@pytest.mark.parametrize("at, base, stays", [(12 * MIB, 0, True), (MIB, 16 * MIB, False)])
def test_initrd_named_by_the_tree(image, at, base, stays):
    """The firmware has not allocated it. Linux would drop one below itself."""
    result = EfiBoot(image, Firmware(offered=None, tree={"initrd_at": at}, others={at: INITRD}))
    result.assert_booted(base)
    assert (result.report["initrd_start"] == RAM + at) == stays


def test_offered_initrd_replaces_the_one_in_the_tree(image):
    EfiBoot(image, Firmware(offered=b"offered", tree={"initrd_at": 12 * MIB})).assert_booted()


def test_initrd_named_by_address_is_left_alone(image):
    at = 17 * MIB
    options = f"initrd={RAM + at:#x},{len(INITRD)}"
    firmware = Firmware(options=options, offered=None, others={at: INITRD})
    EfiBoot(image, firmware).assert_booted(bootargs=options, initrd=False)


@pytest.mark.parametrize("claim", [range(0, RAM_SIZE), range(RAM_SIZE, RAM_SIZE + PAGE)],
                         ids=["all RAM", "outside the map"])
def test_stale_initrd_is_no_obstacle(image, claim):
    tree = device_tree(CORES["cortex-a15"], [], initrd=range(RAM + claim.start, RAM + claim.stop))
    EfiBoot(image, Firmware(tree=tree)).assert_booted()
    assert EfiBoot(image, Firmware(tree=tree, offered=None)).report["initrd_start"] == \
        RAM + claim.start


@pytest.mark.parametrize("obstacle, base", [
    ({"taken": {range(0, 3 * PAGE): RESERVED}}, 0),
    ({"taken": {range(3 * PAGE, 4 * PAGE): BOOT_DATA}}, 16 * MIB),
    ({"tree": {"memreserve": [range(MIB, MIB + 8)]}}, 16 * MIB)],
    ids=["below the tables", "in the tables", "reserved by the tree"])
def test_kernel_takes_the_lowest_free_base(image, obstacle, base):
    EfiBoot(image, Firmware(**obstacle)).assert_booted(base)


def test_fixed_zreladdr(cli, image):
    fixed = cli.pack(image, "--zreladdr", RAM + 2 * MIB + sample.TEXT_OFFSET)
    EfiBoot(fixed).assert_booted(2 * MIB)
    EfiBoot(fixed, Firmware(taken={range(3 * MIB, 4 * MIB): BOOT_DATA})).assert_returned(
        "no room: --zreladdr needs 40203000-40[0-9a-f]00000 to be free")


def test_map_in_many_pieces(image):
    holes = [range(at, at + PAGE) for at in range(4 * MIB, 8 * MIB, 5 * PAGE)]
    result = EfiBoot(image, Firmware(taken=dict.fromkeys(holes, RUNTIME_DATA)))
    result.assert_booted()
    for hole in result.layout.addresses(holes):
        assert not any(overlap(hole, bank) for bank in result.report.banks)


def test_runtime_services_get_virtual_addresses(image):
    code, data = EfiBoot(image).runtime_regions
    assert (code.virtual, data.virtual) == (0x20000000, 0x20000000 + len(code.span))


def test_boots_without_runtime_services_if_they_will_not_move(image):
    result = EfiBoot(image, Firmware(virtual_map_status=UNSUPPORTED))
    result.assert_booted()
    assert [region.virtual for region in result.runtime_regions] == [2**64 - 1] * 2


def test_map_that_changes_at_the_last_moment(image):
    EfiBoot(image, Firmware(stale_maps=3)).assert_booted()
    EfiBoot(image, Firmware(stale_maps=99)).assert_returned("80000002 leaving boot services")


OFF, ON = (VOLATILE, b"\0"), (VOLATILE, b"\1")


@pytest.mark.parametrize("switches, is_on", [
    ([], False), ([OFF, OFF], False), ([ON, ON], False), ([ON, OFF], True), ([ON, OFF, ON], False),
    ([ON, OFF, (STORED, b"\1")], True)],
    ids=["unsupported", "off", "setup", "on", "waived by shim", "forged waiver"])
def test_secure_boot_is_reported(image, switches, is_on):
    devices = Devices(variables=dict(zip(["SecureBoot", "SetupMode", "MokSBStateRT"], switches)))
    assert EfiBoot(image, Firmware(devices=devices)).chosen("secure-boot") == 2 + is_on


def test_named_tree_is_ignored_under_secure_boot(image):
    devices = Devices(variables={"SecureBoot": ON})
    result = EfiBoot(image, Firmware(options="dtb=other", devices=devices))
    result.assert_booted(bootargs="dtb=other")
    assert "dtb= is ignored" in result.run.complaint


def test_damage_returns_to_the_firmware(cli, with_tree):
    stream = stream_offset(cli, with_tree)
    [end] = struct.unpack_from("<I", with_tree, 0x2C)
    for offset, part in [(0x200 + 0x2C, "stub"), (0x200 + 0x67, "stub"), (4 * KIB, "stub"),
                         (stream - 1, "stub"), (stream + KIB, "payload"), (end + 99, "DTB")]:
        EfiBoot(flipped(with_tree, offset)).assert_returned(f"{part} damaged")


@pytest.mark.parametrize("fault, cause", [
    ({"tree": None}, "no DTB from the firmware"),
    ({"tree": flipped(OWN_TREE, 9)}, "broken DTB at 41618000"),
    ({"options": "dtb=/a/b"}, r"EFI error 80000002 reading \\a\\b"),
    ({"taken": {range(MIB, 17 * MIB): BOOT_DATA}}, "no room: the kernel needs 00[0-9a-f]{6} free")],
    ids=["no tree", "broken tree", "no volume", "kernel's room"])
def test_failure_returns_to_the_firmware(image, fault, cause):
    EfiBoot(image, Firmware(**fault)).assert_returned(cause)


@pytest.mark.parametrize("fault, cause", [
    ({"initrd_status": DEVICE_ERROR}, "EFI error 80000007 loading the initrd"),
    ({"taken": {range(2 * MIB, FIRMWARE - 100 * KIB): BOOT_DATA}, "offered": bytes(120 * KIB)},
     "no room for an initrd of 0001e000 bytes in 40200000-70000000")], ids=["error", "no room"])
def test_boots_without_an_initrd_that_fails_to_load(image, fault, cause):
    result = EfiBoot(image, Firmware(**fault))
    result.assert_booted(initrd=False)
    assert cause in result.run.complaint


def test_any_allocation_may_fail(image):
    count = 1
    while not (result := EfiBoot(image, Firmware(failing_allocation=count))).report:
        result.assert_returned("EFI error 8000000e allocating")
        count += 1
    assert count > 5


def test_stub_works_in_the_range_that_was_allocated_for_it(image):
    """Under UEFI, Linux takes its RAM from the firmware's map, whatever `mem=` says."""
    EfiBoot(image, Firmware(options="mem=64K")).assert_booted(bootargs="mem=64K")


def test_machine_id(cli, image):
    EfiBoot(cli.pack(image, "--machine-id=2272")).assert_entered(machine_id=2272)
