"""Small Images and wrappers with the shapes that Linux has had since 2.4."""
import struct

from tests.inputs import BSS_SIZE, NOP, VERSION, compress, linux_image, patched, words

SIZE = 0x6010
SWITCHED = 0x200  # the offset of __mmap_switched
MSR_SVC, READ_CPU_ID, CALL = 0xE321F0D3, 0xEE109F10, 0xEB000010
MOV_R7_R1, ADR_R3 = 0xE1A07001, 0xE24F3028
CLEAR_PAGE_TABLES = [0xE1A00004, 0xE3A03000, 0xE2806901, *[0xE4803004] * 4]

# The entry code up to the load of __mmap_switched; which register that loads; the table's words
# from the bss bounds on.
ERAS = {
    "2.4": ([0xE1A0C000, 0xE3A000D3, 0xE121F000, CALL, 0xE33A0000], 14, "id other other top"),
    "2.6.12": ([MSR_SVC, CALL, 0xE1B0A005], 13, "id other other stack"),
    "2.6.29": ([MSR_SVC, READ_CPU_ID], 13, "id other other other stack"),
    "uClinux": ([0xE3A010B2, MSR_SVC, CALL, 0xE1B0A005], 13, "id other other stack"),
    "4.15": ([MSR_SVC, READ_CPU_ID], 14, "stack id"),
}


def load(register, distance):
    """ldr REGISTER from the word `distance` bytes past the instruction."""
    return 0xE59F0000 | register << 12 | distance - 8


def old_image(era="2.6.29", *, link=0xC0008000, gap=0, mmu=True, built_for=None, before=(),
              routine=(), order="<"):
    """`gap` bytes lie between its end and its bss. `order` ">" makes it BE32."""
    entry, register, table = ERAS[era]
    bss = link + SIZE + gap
    values = {"id": bss + 0x40, "other": link + 0x100, "stack": link + 0x1FF8, "top": link + 0x2000}
    tables_addr = [load(4, 32)] if built_for else [NOP]
    pieces = {
        0: [*before, *entry, load(register, 8), NOP, link + SWITCHED],
        0x100: [*tables_addr, *CLEAR_PAGE_TABLES, (built_for or 0x4000) - 0x4000] if mmu else [],
        0x140: routine,
        SWITCHED - 0x20: [bss, bss + BSS_SIZE, *map(values.get, table.split())],
        SWITCHED: [MOV_R7_R1 if era == "4.15" else ADR_R3],
        0x2000: [link, link + SIZE, bss + BSS_SIZE],  # _text, _edata and _end, in setup_arch
    }
    image = bytes(0x400) + linux_image(SIZE)[0x400:]
    for offset, piece in pieces.items():
        image = patched(image, offset, words(*piece, order=order))
    return patched(image, 0x300, VERSION.encode() + b"\n")


def cortex_m_image():
    return patched(old_image(mmu=False), 0, words(0x9030F8DF, 0x9000F8D9))


def table_wrapper(zreladdr, *, before=(), after=()):
    """Up to 2.6.35: adr r0, table; ldm r0, {r1-r6, ip, sp}; cmp r4, r2; the table."""
    return [*before, 0xE28F0004 + 4 * len(after), 0xE890307E, *after, 0xE1540002, 0, 0, 0, zreladdr]


def later_wrapper(before=(), after=(), literal=0):
    """From 2.6.36 the table has no r4. `literal` follows the comparison."""
    return [*before, 0xE28F0040, 0xE890186E, *after, 0xE1540002, literal]


def old_zimage(image, code, *, order="<", nop=NOP):
    """With the short header, and no size table."""
    body = words(MOV_R7_R1, *code, order=order) + bytes(0x100) + compress("gzip", image)
    body += bytes(-len(body) % 4)
    return words(*[nop] * 8, 0xEA000002, 0x016F2818, 0, 0x30 + len(body), order=order) + body


def old_vmlinux(image, *, link=0xC0008000, gap=0, text=None, note=False):
    """Stripped, unless `text` gives the symbol _text. `note` adds a build id at address 0."""
    strings = b"\0.text\0.bss\0.note.gnu.build-id\0_text\0\0\0\0"
    symbols = bytes(16) + struct.pack("<3I2BH", strings.index(b"_text"), text or 0, 0, 16, 0, 1)
    image_at = 0x80
    strings_at = image_at + len(image)
    symbols_at = strings_at + len(strings)
    sections = [[0] * 10, [0, 3, 0, 0, strings_at, len(strings), 0, 0, 1, 0],
                [1, 1, 6, link, image_at, len(image), 0, 0, 4, 0],
                [7, 8, 3, link + len(image) + gap, strings_at, BSS_SIZE, 0, 0, 4, 0]]
    if note:
        sections.append([12, 7, 2, 0, 0x58, 36, 0, 0, 4, 0])
    if text:
        sections.append([0, 2, 0, 0, symbols_at, len(symbols), 1, 1, 4, 16])
    header = struct.pack("<4s3B9x2H5I6H", b"\x7fELF", 1, 1, 1, 2, 40, 1, link, 52,
                         symbols_at + len(symbols), 0, 52, 32, 1, 40, len(sections), 1)
    segment = words(1, image_at, link, link, len(image), len(image), 7, 4)
    return ((header + segment).ljust(image_at, b"\0") + image + strings + symbols
            + b"".join(words(*section) for section in sections))
