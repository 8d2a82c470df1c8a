"""Small kernel files of every kind that the packer reads, made without it."""
import hashlib
import random
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

from qemu.handoff import compile_tree

PAGE_OFFSET, TEXT_OFFSET, BSS_SIZE = 0xC0000000, 0x208000, 0x4321C
VERSION = "Linux version 6.1.0-test (nobody@nowhere) #1 SMP"
NOP = 0xE1A00000
AUTO_ZRELADDR = bytes.fromhex("3e0300e2")  # and r0, r0, #0xf8000000
ANY_FACTS = ("--text-offset", "0x8000", "--bss-size", "4096")

COMPRESSORS = {
    "gzip": ["gzip", "-n"], "xz": ["xz", "-0", "--check=crc32"], "lzma": ["lzma", "-0"],
    "lzo": ["lzop"], "lz4": ["lz4", "-l"], "lz4-frame": ["lz4"], "zstd": ["zstd"],
}
LINUX_CODECS = ("gzip", "xz", "lzma", "lzo", "lz4")
# Where __mmap_switched_data has the bss bounds, the first stack and processor_id, in words.
TABLE_LAYOUTS = {"4.15": (0, 2, 3), "2.6.37": (2, 8, 4), "2.6.16": (2, 7, 4)}


def words(*values, order="<"):
    return struct.pack(f"{order}{len(values)}I", *values)


def word_at(data, offset):
    return struct.unpack_from("<I", data, offset)[0]


def patched(data, offset, new):
    return data[:offset] + new + data[offset + len(new):]


def flipped(data, offset):
    return patched(data, offset, bytes([data[offset] ^ 0x10]))


def compress(codec, data, *options):
    return subprocess.run([*COMPRESSORS[codec], *options, "-c"], input=data, stdout=subprocess.PIPE,
                          check=True).stdout


def tree(model="test board", more=""):
    return compile_tree(f'/dts-v1/; / {{ model = "{model}"; {more} }};')


def entry_code(thumb, subtracts):
    """stext, up to the literal that holds the address of __mmap_switched."""
    if thumb:
        # adr r9, 1f; bx r9; mrc; sub.w r8, r8, #0x208000; ldr.w sp, [pc]
        subtract = [0x1802F5A8] if subtracts else []
        return words(0xE28F9001, 0xE12FFF19, 0x9F10EE10, *subtract, 0xD000F8DF)
    # msr cpsr_c; mrc; sub r8, r8, #0x208000; ldr sp, [pc]; nop
    subtract = [0xE2488982] if subtracts else []
    return words(0xE321F0D3, 0xEE109F10, *subtract, 0xE59FD000, NOP)


def linux_image(size=0x6004, *, thumb=False, be8=False, layout="4.15", text_offset=TEXT_OFFSET,
                subtracts=True, page_offset=PAGE_OFFSET, version=VERSION.encode()):
    """Has what the packer looks for in a real Image, and noise that compresses."""
    order, text, switched = ">" if be8 else "<", page_offset + text_offset, 0x200
    noise = random.Random(size)
    vocabulary = [noise.randbytes(4) for _ in range(64)]
    image = b"".join(noise.choices(vocabulary, k=size // 4))

    head = (words(0xF1010200) if be8 else b"") + entry_code(thumb, subtracts)
    image = patched(image, 0, head + words(text + switched + thumb, order=order))
    table = [text + 0x100] * 9
    bss, stack, processor_id = TABLE_LAYOUTS[layout]
    table[bss:bss + 2] = text + size, text + size + BSS_SIZE
    table[stack], table[processor_id] = text + 0xFF8, text + size + 0x40
    image = patched(image, switched + 0x50, words(*table, order=order))
    return patched(image, 0x300, b"Linux version %s\0" + version + b"\n\0")


def linux_zimage(image, codec="gzip", *, table_words=6, code=AUTO_ZRELADDR):
    """As Linux's wrapper lays it out. A size table of no words is absent."""
    false_magics = b"\xfd7zXZ\0" + b"\x1f\x8b\x08\0" + b"\x02\x21\x4c\x18" + b"\x89LZO\0\r\n\x1a\n"
    table_offset = 0x40
    front = bytes(table_offset + 28) + code + false_magics
    data = front + compress(codec, image) + (b"" if codec == "gzip" else words(len(image)))
    size_word_offset = len(data) - 4
    data += bytes(-len(data) % 8 + 40)
    data = patched(data, 0, words(*[NOP] * 8, 0xEA000005, 0x016F2818, 0, len(data), 0x04030201))
    if not table_words:
        return data
    tag = [table_words, 0x5A534C4B, size_word_offset, BSS_SIZE, TEXT_OFFSET, 65536]
    data = patched(data, table_offset, words(*tag[:max(table_words, 4)]))
    return patched(data, 0x34, words(0x45454545, table_offset))


def uimage(body, *, load=0x8000, entry=None, kind=2, arch=2, compression=0, name=b"old name"):
    fields = (1234567890, len(body), load, load if entry is None else entry, zlib.crc32(body),
              5, arch, kind, compression, name)
    rest = struct.pack(">5I4B32s", *fields)
    crc = zlib.crc32(words(0x27051956, 0, order=">") + rest)
    return words(0x27051956, crc, order=">") + rest + body


def multi_uimage(*files):
    table = words(*map(len, files), 0, order=">")
    padded = [each + bytes(-len(each) % 4) for each in files[:-1]]
    return uimage(table + b"".join(padded) + files[-1], kind=4)


def fit(kernel, dtb, *, arch="arm", compression="none", algorithm="crc32"):
    """The default configuration is the second, and the first kernel is a decoy."""
    def image(name, kind, data, more=""):
        Path(folder, name).write_bytes(data)
        value = (f"{zlib.crc32(data):08x}" if algorithm == "crc32"
                 else hashlib.new(algorithm, data).hexdigest())
        return f"""{name} {{ data = /incbin/("{folder}/{name}"); type = "{kind}"; arch = "{arch}";
            {more} hash {{ algo = "{algorithm}"; value = [{value}]; }}; }};"""
    with tempfile.TemporaryDirectory() as folder:
        return tree(more=f"""
            images {{
                {image("decoy", "kernel", b"not this one")}
                {image("linux", "kernel", kernel, f'compression = "{compression}";')}
                {image("board", "flat_dt", dtb)}
            }};
            configurations {{
                default = "two";
                one {{ kernel = "decoy"; }};
                two {{ kernel = "linux"; fdt = "board"; }};
            }};""")


def mediatek(kernel, name=b"KERNEL"):
    return (words(0x58881688, len(kernel)) + name.ljust(32, b"\0")).ljust(512, b"\xff") + kernel


def with_raspberry_trailer(kernel):
    atoms = bytes(8) + words(1, 4) + b"DTOK" + b"4.4\0" + words(3) + b"KVer"
    return kernel + bytes(-len(kernel) % 4) + atoms + words(len(atoms) + 12, 4) + b"RPTL"


def machine_id_prefix(number):
    return words(0xE3A01C00 | number >> 8, 0xE3811000 | number & 0xFF)


def vmlinux(image, *, machine=40, kind=2, order="<", flags=0x05000000, symbols=(), tail_at=0):
    """An ELF file with the Image as .text, and four more bytes `tail_at` past it if asked."""
    text, image_at = PAGE_OFFSET + TEXT_OFFSET, 0x80
    bss = text + len(image)
    values = {"_text": text, "__bss_start": bss, "__bss_stop": bss + BSS_SIZE,
              **dict.fromkeys(symbols, text)}
    names = [".text", ".tail", ".bss", ".symtab", ".strtab", *values]
    strings = "".join(f"\0{name}" for name in [*names, ""]).encode()
    strings += bytes(-len(strings) % 4)
    at = {name: strings.index(f"\0{name}\0".encode()) + 1 for name in names}
    table = bytes(16) + b"".join(struct.pack(order + "3I2BH", at[name], value, 0, 16, 0, 1)
                                 for name, value in values.items())
    table_at = image_at + len(image)
    strings_at = table_at + len(table)
    sections = [[0] * 10,
                [at[".text"], 1, 6, text, image_at, len(image), 0, 0, 4, 0],
                [at[".tail"], 1, 2, text + tail_at, table_at, 4 if tail_at else 0, 0, 0, 4, 0],
                [at[".bss"], 8, 3, bss, table_at, BSS_SIZE, 0, 0, 4, 0],
                [at[".symtab"], 2, 0, 0, table_at, len(table), 5, 1, 4, 16],
                [at[".strtab"], 3, 0, 0, strings_at, len(strings), 0, 0, 1, 0]]
    header = struct.pack(order + "4s3B9x2H5I6H", b"\x7fELF", 1, 1 if order == "<" else 2, 1, kind,
                         machine, 1, text, 52, strings_at + len(strings), flags, 52, 32, 1, 40,
                         len(sections), 5)
    segment = words(1, image_at, text, text, len(image), len(image) + BSS_SIZE, 7, 4, order=order)
    return ((header + segment).ljust(image_at, b"\0") + image + table + strings
            + b"".join(words(*section, order=order) for section in sections))
