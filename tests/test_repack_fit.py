"""A FIT image is repacked in place, and U-Boot's own tools read the result."""
import subprocess

import inputs
import pytest
from commands import tool
from inputs import compress, linux_image, linux_zimage, tree
from loaders import add_dtb, final_report, u_boot

from qemu import sample

pytest_plugins = ["commands"]

IMAGE, OTHER_IMAGE = linux_image(), linux_image(0x5004)
LOAD = 0x82208000
# Name: data, type, architecture, compression.
IMAGES = {
    "zimage": (linux_zimage(OTHER_IMAGE), "kernel", "arm", "none"),
    "board": (tree("board", "odd;"), "flat_dt", "arm", "none"),
    "image": (compress("lz4-frame", IMAGE), "kernel", "arm", "lz4"),
    "arm64": (b"another kernel", "kernel", "arm64", "none"),
    "packed-board": (compress("gzip", tree("packed")), "flat_dt", "arm", "gzip"),
    "ramdisk": (b"initrd!", "ramdisk", "arm", "none"),
}
SIGNATURE = 'signature { algo = "sha256,rsa2048"; key-name-hint = "key"; %s };'
LAYOUTS = {"embedded": [], "external": ["-E"], "aligned": ["-E", "-B", "0x1000"],
           "positioned": ["-E", "-p", "0x2000"]}


def make_fit(folder, *options, cells=1, load=LOAD, signed=()):
    address = f"<{'0 ' * (cells - 1)}{load}>"
    nodes = ""
    for name, (data, kind, arch, compression) in IMAGES.items():
        (folder / name).write_bytes(data)
        nodes += f"""{name} {{ data = /incbin/("{name}"); description = "{name}"; type = "{kind}";
            arch = "{arch}"; os = "linux"; compression = "{compression}";
            {f"load = {address}; entry = {address};" * (kind == "kernel")}
            hash-1 {{ algo = "crc32"; }}; hash-2 {{ algo = "sha256"; }};
            {SIGNATURE % "" * (name in signed)} }};"""
    configurations = "".join(
        f"""{name} {{ kernel = "{kernel}"; fdt = "{fdt}"; ramdisk = "ramdisk";
            {SIGNATURE % 'sign-images = "kernel", "fdt", "ramdisk";' * (name in signed)} }};"""
        for name, kernel, fdt in [("one", "zimage", "board"), ("two", "image", "packed-board"),
                                  ("three", "arm64", "board")])
    (folder / "its").write_text(f"""/dts-v1/; / {{ description = "test";
        #address-cells = <{cells}>; images {{ {nodes} }};
        configurations {{ default = "two"; {configurations} }}; }};""")
    tool("mkimage", "-f", "its", *options, "itb", cwd=folder)
    return (folder / "itb").read_bytes()


def images_of(cli, fit):
    """As dumpimage gives them."""
    path, part = cli.file(fit, "dumped"), cli.folder / "part"
    found = {}
    for number, name in enumerate(IMAGES):
        tool("dumpimage", "-T", "flat_dt", "-p", str(number), "-o", part, path)
        found[name] = part.read_bytes()
    return found


def listing(cli, fit):
    """All that mkimage says, but for what follows from the data."""
    return [line for line in tool("mkimage", "-l", cli.file(fit, "listed")).splitlines()
            if not line.strip().startswith(("Data Size", "Hash value", "Compression"))]


def offsets(cli, fit):
    return {layer["name"]: layer["offset"] for layer in cli.inspect(fit)["layers"] if layer["name"]}


@pytest.mark.parametrize("cells", [1, 2])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_kernels_change(cli, layout, cells):
    old = make_fit(cli.folder, *LAYOUTS[layout], cells=cells)
    new = cli.pack(old)
    assert cli.warnings == "" and cli.verify(new) == ""
    assert images_of(cli, new) == {name: data for name, (data, *_) in IMAGES.items()} | {
        "zimage": cli.pack(IMAGES["zimage"][0]), "image": cli.pack(IMAGE, "--zreladdr", LOAD)}
    assert listing(cli, new) == listing(cli, old)
    assert tool("fdtget", cli.file(new), "/images/image", "compression") == "none\n"
    assert cli.pack(new) == new

    before, after = offsets(cli, old), offsets(cli, new)
    if layout == "aligned":
        assert all(offset % 4096 == 0 for offset in [*after.values(), len(new)])
    if layout == "positioned":
        assert after["zimage"] == 0x2000
    if layout == "embedded":
        assert all((after[name] - before[name]) % 8 == 0 for name in ("board", "packed-board"))


def test_default_configuration_is_unpacked_and_takes_a_new_kernel(cli):
    old, patched = make_fit(cli.folder), inputs.flipped(IMAGE, 0x2000)
    assert cli.unpack(old, "--dtb", cli.folder / "dtb") == IMAGE
    assert (cli.folder / "dtb").read_bytes() == tree("packed")
    new = images_of(cli, cli.pack(old, "--kernel", cli.file(patched, "new")))
    assert (cli.unpack(new["image"]), cli.unpack(new["zimage"])) == (patched, OTHER_IMAGE)


def test_other_kernel_that_cannot_be_read_stops_only_a_repack(cli, monkeypatch):
    monkeypatch.setitem(IMAGES, "zimage", (b"BZh91AY&SY" + bytes(99), "kernel", "arm", "bzip2"))
    fit = make_fit(cli.folder)
    assert cli.unpack(fit) == IMAGE
    assert "kernel zimage: compressed with bzip2" in cli.refusal(fit)
    assert "bzip2" in cli.verify(fit, status=1)


def test_data_between_external_images_is_not_lost(cli):
    fit = inputs.patched(make_fit(cli.folder, *LAYOUTS["positioned"]), 0x1F00, b"note")
    assert cli.refusal(fit).endswith("--discard data")


@pytest.fixture(scope="session")
def keys(once):
    def make(folder):
        folder.mkdir()
        tool("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
             "-keyout", folder / "key.key", "-out", folder / "key.crt", stderr=subprocess.DEVNULL)
    return once("keys for FIT images", make)


def test_signatures_are_refused_named_and_made_again(cli, keys):
    signed = make_fit(cli.folder, "-k", keys, signed=["image", "board", "one", "three"])
    assert all(f"the signature {name}/signature was not checked" in cli.verify(signed)
               for name in ("image", "board", "one", "three"))
    assert cli.refusal(signed).endswith(
        "lose the signature image/signature and the signature one/signature; to allow that, "
        "give --discard signature")

    path = cli.file(cli.pack(signed, "--discard", "signature"), "unsigned")
    assert [layer["name"] for layer in cli.inspect(path.read_bytes())["layers"]
            if layer["kind"] == "signature"] == ["board/signature", "three/signature"]
    tool("mkimage", "-F", "-k", keys, path)
    assert cli.verify(path.read_bytes()).count("not checked") == 4


@pytest.fixture
def bootable(cli, keys, monkeypatch):
    """A signed FIT image of the sample kernel, repacked; and U-Boot's own tree, with the key."""
    card, address = cli.folder / "card", 0x42008000
    card.mkdir()
    add_dtb("virt", card)
    control = card / "board.dtb"
    tool("dtc", "-q", "-I", "dtb", "-O", "dtb", "-p", "4096", "-o", control, control)
    monkeypatch.setitem(IMAGES, "board", (control.read_bytes(), "flat_dt", "arm", "none"))
    monkeypatch.setitem(IMAGES, "packed-board", IMAGES["board"])
    monkeypatch.setitem(IMAGES, "zimage", (cli.pack(sample.vmlinux().read_bytes(), "--codec", "xz"),
                                           "kernel", "arm", "none"))
    monkeypatch.setitem(IMAGES, "image",
                        (compress("gzip", sample.image()), "kernel", "arm", "gzip"))
    signed = make_fit(cli.folder, "-k", keys, load=address, signed=["one", "two"])
    (card / "itb").write_bytes(cli.pack(signed, "--discard", "signature", "--text-offset=0x8000",
                                        "--bss-size=512K"))
    (card / "unsigned").write_bytes((card / "itb").read_bytes())
    tool("mkimage", "-F", "-k", keys, "-K", control, "-r", card / "itb")
    return card, ["-dtb", control]


@pytest.mark.parametrize("configuration, start", [("one", 0x40008000), ("two", 0x42008000)])
def test_u_boot_verifies_and_boots_each_configuration(bootable, configuration, start):
    card, arguments = bootable
    commands = "".join(f"load mmc 0 0x48000000 {name}\nbootm 0x48000000#{configuration}\n"
                       for name in ("unsigned", "itb"))
    with u_boot("virt", card, commands, arguments) as machine:
        assert final_report(machine)["start"] == start
    refused, accepted = machine.console.split("load virtio 0 0x48000000 itb")
    assert "Failed to verify required signature" in refused and "rsa2048:key+ OK" in accepted
