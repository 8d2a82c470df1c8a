"""A seeded imitation of a kernel, under 64 KiB, with all that dense looks for in a real one."""
import random
import struct

from decoders.dense_reference import OPERANDS, with_value

LINK_ADDRESS = 0xC0008000
FUNCTIONS = 360  # of each instruction set
WORDS = [b"alloc", b"free", b"page", b"device", b"lock", b"timer", b"inode", b"queue", b"probe"]
# A list of instructions to choose from, or a kind of operand and the instruction that has it.
ARM = {"entry": [0xE92D4010], "exit": [0xE8BD8010], "branch": (2, 0x1A000000),
       "far branch": (2, 0x0A000000), "jump": (2, 0xEA000000), "call": (3, 0xEB000000),
       "load": (4, 0xE59F0000), "movw": (5, 0xE3003000), "movt": (6, 0xE3403000),
       "plain": [0xE1A00004, 0xE3500000, 0xE5943008, 0xE5843010, 0xE2800001]}
THUMB = {"entry": [0xB5100000], "exit": [0xBD100000, 0xE8BD8010], "branch": (7, 0xD1000000),
         "far branch": (10, 0xF0008000), "jump": (8, 0xE0000000), "call": (12, 0xF000D000),
         "load": (9, 0x48000000), "movw": (13, 0xF2400300), "movt": (14, 0xF2C00300),
         "tail call": (11, 0xF0009000),
         "plain": [0x46200000, 0x46040000, 0xF8D43008, 0xF8C43010, 0x28000000]}
BODIES = [["plain", "branch", "call", "filler", "exit", "filler", "jump"],
          ["load", "far branch", "filler", "call", "exit", "call", "jump"],
          ["movw", "movt", "plain", "plain", "call", "tail call"]]


def _code(rng, isa, start):
    """Returns the code, and where its functions start."""
    def size(word):
        return 2 if isa is THUMB and word < 0xE8000000 else 4

    units, starts, at = [], [], start
    for number in range(FUNCTIONS):
        starts.append(at)
        body = 4 * BODIES[0] if number % 40 == 39 else BODIES[number % 3]
        body = [step for name in body
                for step in (rng.randrange(4) * ["plain"] if name == "filler" else [name])]
        for name in ["entry", *body]:
            choices = isa.get(name, isa["exit"])
            kind, word = choices if isinstance(choices, tuple) else (0, rng.choice(choices))
            if name == "plain" and number % 40 == 39:
                word = choices[0]
            elif name == "plain" and size(word) == 4 and rng.random() < 0.1:
                word ^= rng.randrange(0x1000)
            elif name == "plain" and isa is THUMB and rng.random() < 0.1:
                word = rng.choice([0x46200000 | rng.randrange(8) << 16, word,
                                   0xEA000000 | rng.randrange(1 << 24)])
            units.append((name, kind, word, at, number))
            at += size(word)
    code, origin = b"", start
    for index, (name, kind, word, at, number) in enumerate(units):
        after_exit = next((unit[3] + size(unit[2]) for unit in units[index:index + 7]
                           if unit[0] == "exit"), at + 8)
        if name == "movw":
            address = LINK_ADDRESS + rng.choice([0x7F000, 0x90000 + 8 * number])
        if "branch" in name:
            origin = at + size(word)
        callee = rng.choice([starts[7], starts[max(number - 1, 0)], rng.choice(starts[::23]),
                             rng.choice(starts)])
        value = {"call": callee, "tail call": callee, "jump": origin, "load": (at & ~3) + 16,
                 "movw": name == "movw" and address, "movt": name == "movt" and address >> 16,
                 "branch": after_exit, "far branch": after_exit}.get(name)
        word = with_value(OPERANDS[kind], word, at, value) if kind else word
        code += (struct.pack("<2H", word >> 16, word & 0xFFFF)[:size(word)] if isa is THUMB
                 else struct.pack("<I", word))
    return code, starts


def _kallsyms(names):
    """Entries, markers, pieces and offsets. Each of WORDS has a code."""
    pieces = [bytes([code]) if code else b"?" for code in range(256)]
    pieces[128:128 + len(WORDS)] = WORDS
    entries, markers = b"", []
    for index, name in enumerate(names):
        if index % 256 == 0:
            markers.append(len(entries))
        for code, word in enumerate(WORDS, 128):
            name = name.replace(word, bytes([code]))
        entries += bytes([len(name) + 1]) + b"T" + name
    offsets = [sum(len(piece) + 1 for piece in pieces[:code]) for code in range(256)]
    return (_words([len(names)]) + _padded(entries, 4) + _words(markers)
            + _padded(b"\0".join(pieces) + b"\0", 4) + struct.pack("<256H", *offsets))


def _words(values):
    return b"".join(struct.pack("<I", value & 0xFFFFFFFF) for value in values)


def _shuffled(rng, data):
    return b"".join(data[at:at + 4] for at in rng.sample(range(0, len(data), 4), len(data) // 4))


def _padded(data, alignment=1024):
    return data + bytes(-len(data) % alignment)


def image(seed):
    rng = random.Random(seed)
    arm, starts = _code(rng, ARM, 0)
    thumb, more_starts = _code(rng, THUMB, len(_padded(arm)))
    starts += more_starts
    names = [b"_".join(rng.choices(WORDS, k=4)) for _ in range(300)]
    common = _words(0xC0400000 + 4 * rng.randrange(1 << 18) for _ in range(12))
    parts = {"arm": _padded(arm), "thumb": _padded(thumb),
             "symbols": _padded(common + _words(LINK_ADDRESS + start for start in starts))}
    at = sum(map(len, parts.values()))
    parts["unwinding"] = _padded(_words(word for i, start in enumerate(starts)
                                        for word in (start - at - 8 * i, 0x80A8B0B0))
                                 + _shuffled(rng, common))
    parts["structures"] = _padded(_words(word for i in range(260) for word in (
        0xC0400000 + 12 * i, 0, 0xC0400000, rng.randrange(4), 0, rng.choice([0, 0, i])))
        + 2 * _shuffled(rng, common))
    parts["kallsyms"] = _padded(_kallsyms(names))
    parts["exports"] = _padded(b"".join(names[i ^ 1] + b"\0" for i in range(len(names))))
    parts["messages"] = _padded(b"".join(b"cannot %s the %s, error %d\n\0" % (
        WORDS[i % 2], WORDS[2 + i // 9], i % 9) for i in range(63)))
    loads = [0x6800 | rng.randrange(0x800) for _ in range(24)]
    parts["near copies"] = _padded(b"".join(
        struct.pack("<2H", 0x4620, load ^ (rng.randrange(8) if rng.random() < 0.2 else 0))
        for load in 32 * loads))
    parts["far copies"] = parts["thumb"][:1024] + parts["structures"][:1024]
    parts["zeros"] = bytes(1024)
    parts["tail"] = rng.randbytes(36)
    return b"".join(parts.values())
