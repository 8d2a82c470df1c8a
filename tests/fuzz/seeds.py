"""Writes the first inputs of each fuzzing target: python3 -m tests.fuzz.seeds FOLDER."""
import struct
import subprocess
import sys
from pathlib import Path

from qemu.boards import BOARDS, MIB
from qemu.build import built
from qemu.handoff import atag_list, device_tree
from tests import inputs, old_kernels
from tests.conftest import CODECS
from tests.decoders import dense_reference

IMAGE = inputs.linux_image(0x1004)
DTB = inputs.tree()


def pack(data, *options):
    return subprocess.run([built("piggy"), "pack", "-", "-o", "-", *options], input=data,
                          stdout=subprocess.PIPE, check=True).stdout


def without_code(zimage):
    """Mutations of the stub's code would teach the fuzzer nothing."""
    kept, descriptor_offset = 0x80, inputs.word_at(zimage, 0x64)
    short = zimage[:kept] + zimage[descriptor_offset:]
    for offset in (0x2C, 0x48, 0x64, kept + 12):  # end, size word, descriptor, payload
        moved = inputs.word_at(short, offset) - (descriptor_offset - kept)
        short = inputs.patched(short, offset, inputs.words(moved))
    return inputs.patched(short, 0x60, inputs.words(kept))


def params():
    board = BOARDS["vexpress-a9"]
    banks = [range(board.ram_base, board.ram_base + 64 * MIB)]
    told = {"initrd": range(board.ram_base + 0x9000, board.ram_base + 0x12345),
            "bootargs": "root=/dev/sda mem=32M@0x60000000 vmalloc=300M -- init"}
    more = """aliases { serial0 = "/bus/uart@0"; }; chosen { stdout-path = "serial0:115200"; };
        bus { #address-cells = <1>; #size-cells = <1>; ranges = <0 0x1000 0x100>;
              uart@0 { compatible = "ns16550a"; reg = <0 8>; reg-shift = <2>; }; };
        reserved-memory { #address-cells = <1>; #size-cells = <1>; ranges;
                          a { reg = <0x61000000 0x1000>; no-map; }; };"""
    loaders = [device_tree(board, banks, memreserve=[told["initrd"]], more=more, **told),
               atag_list(banks, serial=7, **told),
               atag_list(banks, bootargs='initrd=0x60009000,1M a="b c"')]
    return [struct.pack("<BH", flags, len(loader)) + loader + appended
            for loader in loaders for appended in (b"", device_tree(board, banks))
            for flags in (0, 0x10, 0x40)]


def codecs():
    texts = [IMAGE, inputs.linux_image(0x1004, thumb=True), bytes(3000), b"ab " * 999 + IMAGE[16:]]
    numbers = {"gzip": 1, "lz4": 2, "xz": 3, "dense_v1": 4, "dense": 5}
    frozen = {name: dense_reference.frozen(name) for name in ("dense_v1", "dense")}
    return [struct.pack("<BH", numbers[name], size) + stream
            for name, (stream, size, _) in frozen.items()] + [
        struct.pack("<BH", numbers[name], len(text))
        + pack(text, "--codec", name, "--format", "stream") for name in CODECS for text in texts]


def android(kernel, version_or_table_size):
    header = b"ANDROID!" + inputs.words(len(kernel), 0x8000, 4, 0, 4, 0, 0, 2048,
                                        version_or_table_size)
    header = inputs.patched(header.ljust(2048, b"\0"), 1632, inputs.words(4, 0, 0, 0, 4))
    return header + kernel.ljust(2048, b"\0") + b"part".ljust(2048, b"\0") * 4


SIGNED_FIT = """images {
    a { type = "kernel"; arch = "arm"; os = "linux"; data = "tiny"; load = <0 0>; entry = <0 99>;
        signature { value = <1>; }; hash { algo = "new"; value = <1>; }; };
    b { type = "kernel_noload"; arch = "arm"; os = "linux"; compression = "none";
        data-offset = <4>; data-size = <8>; };
    c { type = "flat_dt"; compression = "gzip"; data-offset = <16>; data-size = <8>; }; };
    configurations { c { kernel = "a"; fdt = "c";
        signature { value = <1>; hashed-nodes = "/", "/images/a"; }; }; };"""


def seeds():
    zimage = inputs.linux_zimage(IMAGE)
    old = old_kernels.old_image(gap=28, built_for=0x8000)
    old_wrapper = old_kernels.table_wrapper(0x8000, before=[0xE3A07006])
    return {
        "elf": [inputs.vmlinux(IMAGE), inputs.vmlinux(zimage), inputs.vmlinux(b"tiny", tail_at=8),
                inputs.vmlinux(b"tiny", order=">", flags=0x05800000),
                old_kernels.old_vmlinux(b"tiny", note=True, text=1) + DTB],
        "image": [inputs.linux_image(0x1040, thumb=True, be8=True) + DTB + b"\xff" * 9 + DTB,
                  b"vendor" + inputs.linux_image(0x1004, layout="2.6.37") + bytes(9), IMAGE,
                  old + b"stale" * 9, old_kernels.old_image("2.4", link=0, mmu=False, order=">")],
        "stream": [inputs.compress(name, IMAGE) + DTB for name in inputs.COMPRESSORS],
        "zimage": [inputs.linux_zimage(IMAGE, name, table_words=words) + DTB
                   for name in inputs.LINUX_CODECS for words in (0, 6)]
        + [b"vendor" + inputs.machine_id_prefix(1234) + zimage]
        + [old_kernels.old_zimage(old, old_wrapper, order=order) for order in "<>"],
        "piggy": [without_code(pack(IMAGE + DTB, "--codec", name, "--cmdline", "a=b", "--drop-arg",
                                    "c", "--write-reg", "4=5")) for name in CODECS],
        "uimage": [inputs.uimage(zimage + DTB), inputs.multi_uimage(b"tiny", b"rd", DTB),
                   inputs.uimage(inputs.compress("gzip", IMAGE), compression=1)],
        "fit": [inputs.fit(b"tiny", DTB), inputs.fit(zimage, DTB, algorithm="sha1"),
                inputs.tree(more=SIGNED_FIT) + b"tiny" * 8,
                inputs.tree(more="""images { k { type = "kernel"; arch = "arm"; load = <0>;
                    data-offset = <0>; data-size = <4>; data-position = <0>; }; };""") + bytes(8)],
        "android": [android(b"tiny", version) + tail for version in (0, 1, 2, 64)
                    for tail in (b"", b"SEANDROIDENFORCE\x30\x82\0\2si")],
        "envelopes": [inputs.mediatek(b"tiny") + DTB, inputs.with_raspberry_trailer(zimage + DTB),
                      inputs.uimage(inputs.uimage(b"tiny"), kind=5)],
        "params": params(),
        "codecs": codecs(),
    }


if __name__ == "__main__":
    for target, files in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(files):
            (folder / f"seed-{number}").write_bytes(data)
