"""A decoder for valid dense streams that follows docs/dense-format.md, and notes what it meets."""
import base64
import struct
from collections import deque, namedtuple
from pathlib import Path
from types import SimpleNamespace

(COUNT, FACT, KEY_RUN, MAP_TABLE, MAP_RUN, POPULAR, LANDMARK, BLOCK_KIND, BLOCK_SIZE, CELL,
 FIRST) = range(11)
BYTE, THUMB, WORD = range(3)
MASK = 0xFFFFFFFF


def span(high, low):
    return list(range(high, low - 1, -1))


# The value is base(at) + scale * the bits, which are listed from the highest.
Operand = namedtuple("Operand", "family base scale bits is_signed")
ARM_MOVE = span(19, 16) + span(11, 0)
THUMB_MOVE = span(19, 16) + [26] + span(14, 12) + span(7, 0)
WIDE_JUMP = [26, 13, 11] + span(25, 16) + span(10, 0)
OPERANDS = {
    1: Operand(3, lambda at: 0, 1, span(31, 0), False),
    2: Operand(0, lambda at: at + 8, 4, span(23, 0), True),
    3: Operand(1, lambda at: at + 8, 4, span(23, 0), True),
    4: Operand(2, lambda at: at + 8, 1, span(11, 0), False),
    5: Operand(3, lambda at: 0, 1, ARM_MOVE, False),
    6: Operand(4, lambda at: 0, 1, ARM_MOVE, False),
    7: Operand(0, lambda at: at + 4, 2, span(23, 16), True),
    8: Operand(0, lambda at: at + 4, 2, span(26, 16), True),
    9: Operand(2, lambda at: (at & ~3) + 4, 4, span(23, 16), False),
    10: Operand(0, lambda at: at + 4, 2, [26, 11, 13] + span(21, 16) + span(10, 0), True),
    11: Operand(0, lambda at: at + 4, 2, WIDE_JUMP, True),
    12: Operand(1, lambda at: at + 4, 2, WIDE_JUMP, True),
    13: Operand(3, lambda at: 0, 1, THUMB_MOVE, False),
    14: Operand(4, lambda at: 0, 1, THUMB_MOVE, False),
}
MOVW, MOVT = (5, 13), (6, 14)


def signed(value, width):
    return value - (value >> width - 1 << width)


def inverted(operand, word):
    return word ^ 0x2800 if operand.bits is WIDE_JUMP and not word >> 26 & 1 else word


def value_of(operand, word, at):
    word = inverted(operand, word)
    field = sum((word >> bit & 1) << i for i, bit in enumerate(reversed(operand.bits)))
    field = signed(field, len(operand.bits)) if operand.is_signed else field
    return operand.base(at) + operand.scale * field & MASK


def with_value(operand, word, at, value):
    field = (value - operand.base(at) & MASK) // operand.scale
    for i, bit in enumerate(reversed(operand.bits)):
        word = word & ~(1 << bit) | (field >> i & 1) << bit
    return inverted(operand, word)


def listed(values, index):
    return values[index] if index < len(values) else 0


class Reader:
    """Bits, symbols and descriptions."""

    def __init__(self, stream):
        halfwords = struct.unpack(f"<{len(stream) // 2}H", stream)
        self.text = "".join(f"{halfword:016b}" for halfword in halfwords)
        self.at = self.state = 0
        self.topics = None

    def bits(self, count):
        self.at += count
        return int("0" + self.text[self.at - count:self.at], 2)

    def symbol(self, table):
        """None is the escape."""
        x, values = table[self.state]
        value = values[self.bits((len(values) - 1).bit_length())]
        n = 6 - x.bit_length()
        self.state = (x << n) - 32 + self.bits(n)
        return value

    def number(self, table):
        symbol = self.symbol(table)
        return symbol >> 5 << (symbol & 31) | self.bits(symbol & 31)

    def about(self, topic):
        if self.topics:
            return self.number(self.topics[topic])
        n = self.bits(5)
        return n and 1 << n - 1 | self.bits(n - 1)

    def table(self, use):
        groups = []
        for _ in range(32):
            code = self.about(CELL)
            if code >= 12:
                groups.append([None] if code == 12 else groups[12 - code])
                continue
            count = self.about(COUNT) + 1 if code == 11 else 1 << code
            gap = (20 if use else 14) + min((count - 1).bit_length(), 6)
            groups.append([self.about(FIRST + use)])
            while len(groups[-1]) < count:
                groups[-1].append(groups[-1][-1] + 1 + self.about(gap))
        ids = list(map(id, groups))
        return [(ids.count(ids[i]) + ids[:i].count(ids[i]), groups[i]) for i in range(32)]

    def map(self, tables, size):
        entries = []
        while len(entries) < size:
            table = tables[self.about(MAP_TABLE)]
            entries += [table] * (self.about(MAP_RUN) or size - len(entries))
        return entries

    def list(self, topic):
        length, scale = divmod(self.about(COUNT), 4)
        values = [0]
        for _ in range(length):
            values.append(values[-1] + (self.about(topic) << scale) & MASK)
        return values[1:]

    def form(self, number, tables):
        form = SimpleNamespace(number=number, size=2 * self.about(FACT))
        if form.size:
            form.bits = self.bits(16) << 16 | self.about(FACT)
            form.rotation, form.mask, fields = (self.about(FACT) for _ in range(3))
            form.shift = self.about(FACT) if fields and form.size == 4 else 16
            widths = [self.about(FACT) + 1 for _ in range(fields)]
            form.heads = [self.map(tables[0], 16) for _ in range(2)]
            form.fields = [(width, self.map(tables[1 + i], 16)) for i, width in enumerate(widths)]
            form.operand = self.about(FACT) if number < 56 else 0
            form.modes = form.operand and self.map(tables[4], 32)
        return form

    def model(self):
        model = SimpleNamespace(unit=self.about(COUNT), last_mode=0, high_half=[0] * 16, keys=[])
        counts = [self.about(COUNT) for _ in range(5)]
        tables = [[self.table(use) for _ in range(count)] for use, count in enumerate(counts)]
        model.matches = self.map(tables[3], 17)
        if model.unit == BYTE:
            model.heads = self.map(tables[0], 512)
            return model
        model.forms = [self.form(number, tables) for number in range(224)]
        while len(model.keys) < (0x2A00 if model.unit == THUMB else 0x10000):
            model.keys += [model.forms[self.bits(8)]] * (self.about(KEY_RUN) + 1)
        model.families = [SimpleNamespace(popular=self.list(POPULAR), recent=deque([0] * 256, 256),
                                          landmark=0, local=0) for _ in range(5)]
        return model


class Part:
    def __init__(self, reader, met):
        self.read, self.met, self.out = reader, met, bytearray()
        kind, size = reader.bits(7), reader.bits(25) + 1
        met.add(("part", kind))
        if kind == 0:
            self.stored(size)
        else:
            self.modelled(size)
        reader.at += -reader.at % 16 + 16

    def stored(self, size):
        pairs = [self.read.bits(16) for _ in range((size + 1) // 2)]
        self.out += struct.pack(f"<{len(pairs)}H", *pairs)[:size]

    def modelled(self, size):
        read = self.read
        read.state, read.topics = read.bits(5), None
        read.topics = [read.table(3) for _ in range(27)]
        self.names = [read.about(COUNT) for _ in range(5)]
        self.landmarks = read.list(LANDMARK)
        self.anchors = [(read.about(COUNT), read.about(COUNT)) for _ in range(8)]
        models = [read.model() for _ in range(read.about(COUNT))]
        while len(self.out) < size:
            kind = read.about(BLOCK_KIND)
            length = min(16384, size - len(self.out)) - read.about(BLOCK_SIZE)
            self.met.add(("block", min(kind, 2)))
            self.distance = 1
            if kind == 0:
                self.stored(length)
            elif kind == 1:
                self.out += bytes(length)
            elif models[kind - 2].unit == BYTE:
                self.bytes(models[kind - 2], len(self.out) + length)
            else:
                sites = self.units(models[kind - 2], len(self.out) + length)
                self.operands(models[kind - 2], sites)
        assert read.state == 0

    def find_distance(self, model, length, repeats):
        self.met.add(("match", model.unit, repeats))
        if not repeats:
            self.distance = self.read.number(model.matches[length if length < 16 else 0])
        return self.distance << model.unit

    def spell(self, index):
        _, entry, offsets, pieces, _ = self.names
        for _ in range(index):
            entry += 1 + self.out[entry]
        starts = [pieces + struct.unpack_from("<H", self.out, offsets + 2 * code)[0]
                  for code in self.out[entry + 1:entry + 1 + self.out[entry]]]
        return b"".join(self.out[start:self.out.index(0, start)] for start in starts)[1:] + b"\0"

    def bytes(self, model, end):
        context = index = 0
        while len(self.out) < end:
            kind, low = divmod(self.read.symbol(model.heads[context]), 256)
            if kind == 0:
                self.out.append(low)
            elif kind == 3:
                self.met.add(("name", low))
                index += self.read.number(model.matches[16]) * (-1 if low else 1)
                self.out += self.spell(index)
            else:
                distance = self.find_distance(model, low + 1, kind == 2)
                for _ in range(low + 1):
                    self.out.append(self.out[-distance])
            context = self.out[-1] + (256 if kind else 0)

    def load(self, unit, at):
        word = int.from_bytes(self.out[at:at + 4], "little")
        return (word << 16 | word >> 16) & MASK if unit == THUMB else word

    def store(self, unit, at, word, size):
        word = (word << 16 | word >> 16) & MASK if unit == THUMB else word
        self.out[at:at + size] = word.to_bytes(4, "little")[:size]

    def literal(self, form, trace):
        word = form.bits
        for (width, tables), shift in zip(form.fields, (form.shift, 0)):
            field = self.read.symbol(tables[trace])
            self.met.add(("field", field is None))
            word |= (self.read.bits(width) if field is None else field) << shift
            trace = word >> 16 & 15
        return word

    def units(self, model, end):
        """Returns the form, the position and the distance in bytes of each site."""
        form, trace, is_match, units = model.forms[56], 0, False, []
        while len(self.out) < end:
            head = self.read.symbol(form.heads[is_match][trace])
            is_match, length, distance = head >= 224, 1, 0
            if is_match:
                self.met.add(("long", head % 16 == 0))
                length = head % 16 or self.read.number(model.matches[16])
                distance = self.find_distance(model, length, head >= 240)
            for _ in range(length):
                at = len(self.out)
                if not is_match:
                    form = model.forms[head]
                    word = self.literal(form, trace)
                else:
                    word = self.load(model.unit, at - distance)
                    thumb_key = (word >> 20) + ((word & 0xD000) >> 3) * (word >> 16 >= 0xE800)
                    form = model.keys[word >> 16 if model.unit == WORD else thumb_key]
                self.store(model.unit, at, word, form.size)
                units.append((form, at, distance))
            trace = (word << 32 | word) >> form.rotation >> 28 & form.mask
        return [unit for unit in units if unit[0].number < 56]

    def operands(self, model, sites):
        self.marks = [at + form.size for form, at, _ in sites if form.number < 8]
        self.origins, self.passed = {}, 0
        for form, at, distance in sites:
            if form.operand:
                self.met.add(("operand", form.operand))
                word = self.load(model.unit, at)
                register = word >> (12 if model.unit == WORD else 8) & 15
                if form.operand in MOVT and model.high_half[register]:
                    value, model.high_half[register] = model.high_half[register], 0
                else:
                    value = self.value(model, form, at, distance)
                if form.operand in MOVW:
                    model.high_half[register] = value >> 16
                word = with_value(OPERANDS[form.operand], word, at, value)
                self.store(model.unit, at, word, form.size)
            self.passed += form.number < 8

    def value(self, model, form, at, distance):
        operand, end = OPERANDS[form.operand], at + form.size
        family = model.families[operand.family]
        symbol = self.read.symbol(form.modes[model.last_mode + (16 if distance else 0)])
        mode = model.last_mode = symbol >> 12
        self.met.add(("mode", 8 if mode == 9 else min(mode, 10)))
        if mode == 0:
            self.met.add(("copied", form.operand))
            return value_of(operand, self.load(model.unit, at - distance),
                            at - distance if operand.family == 1 else at)
        if mode == 1:
            self.origins[self.passed + symbol & 0xFFF] = end
            return self.marks[self.passed + symbol & 0xFFF]
        if mode == 2:
            return family.recent[symbol & 255]
        number = signed(symbol >> 5 & 31, 5) << (symbol & 31) | self.read.bits(symbol & 31)
        if mode == 3:
            return listed(family.popular, number & MASK)
        value = number << (symbol >> 10 & 3)
        if mode == 5:
            value += end
        elif mode == 6:
            value += self.origins[self.passed - 1 & 0xFFF]
        elif mode == 7:
            while family.local < len(self.landmarks) and self.landmarks[family.local] < end:
                family.local += 1
            family.landmark = family.local + number & MASK
            value = listed(self.landmarks, family.landmark)
        elif mode in (8, 9):
            bias, is_relative = self.anchors[symbol >> 10 & 7]
            self.met.add(("relative", is_relative))
            family.landmark = family.landmark + number & MASK
            value = listed(self.landmarks, family.landmark) + bias - end * is_relative
        elif mode >= 10:
            value += family.recent[mode - 10]
        family.recent.appendleft(value & MASK)
        return value & MASK


FEATURES = {
    *(("part", kind) for kind in range(2)), *(("block", kind) for kind in range(3)),
    *(("match", unit, repeats) for unit in range(3) for repeats in (False, True)),
    *((name, flag) for name in ("name", "field", "long", "relative") for flag in (0, 1)),
    *(("operand", kind) for kind in OPERANDS), *(("copied", kind) for kind in (1, 3, 5, 7, 12, 13)),
    *(("mode", mode) for mode in (*range(9), 10)),
}


def frozen():
    """A stream of the first release, which must never change: (stream, output size, SHA-256)."""
    size, digest, *lines = Path(__file__).with_name("dense_frozen.txt").read_text().split()
    return base64.b64decode("".join(lines)), int(size), digest


def decode(stream):
    """Returns the output, and which of FEATURES, or others like them, the stream has."""
    reader, met, output = Reader(stream), set(), b""
    while reader.at < len(reader.text):
        output += Part(reader, met).out
    return output, met
