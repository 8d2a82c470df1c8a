"""A decoder for valid dense streams that follows docs/dense-format.md, and notes what it meets."""
import base64
import struct
from collections import deque, namedtuple
from pathlib import Path
from types import SimpleNamespace

(COUNT, FACT, KEY_RUN, MAP_TABLE, MAP_RUN, POPULAR, LANDMARK, BLOCK_KIND, BLOCK_SIZE, CELL,
 FIRST) = range(11)
QUEUE_SIZE = 27
BYTE, THUMB, WORD = range(3)
NEAR, FAR, REPEATED = range(3)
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
# By kind of form.
OPEN, PATCH, ENDING, FIRST_NARROW = (1, 12), (2, 13, 21), (3, 5, 14, 15, 22, 23), 20
OPERAND_OF = {4: 1, 5: 2, 6: 2, 7: 3, 8: 4, 9: 5, 10: 6, 15: 11, 16: 10, 17: 12, 18: 13, 19: 14,
              23: 8, 24: 7, 25: 9}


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

    def form(self, tables):
        """Returns None for one that is not in use."""
        form = SimpleNamespace(kind=self.about(FACT) - 1, queue=deque())
        if form.kind < 0:
            return None
        form.size = 2 if form.kind >= FIRST_NARROW else 4
        form.operand = OPERAND_OF.get(form.kind)
        form.bits = self.bits(16) if form.size == 2 else self.bits(16) << 16 | self.about(FACT)
        count, shift = self.about(FACT), self.about(FACT)
        form.fields = [(self.about(FACT) + 1, tables[1 + i][self.about(MAP_TABLE)],
                        0 if i else shift) for i in range(count)]
        form.after_literal, form.after_match = (tables[0][self.about(MAP_TABLE)] for _ in range(2))
        form.operands = form.operand and [tables[4][self.about(MAP_TABLE)] for _ in range(2)]
        return form

    def model(self):
        model = SimpleNamespace(unit=self.about(COUNT), content=self.about(COUNT), forms=[],
                                keys=[], high_half=[0] * 16, marks=[], callers={}, waiting=[])
        counts = [self.about(COUNT) for _ in range(5)]
        tables = model.tables = [[SimpleNamespace(cells=self.table(use), queue=deque())
                                  for _ in range(count)] for use, count in enumerate(counts)]
        model.matches = self.map(tables[3], 18)
        if model.unit == BYTE:
            model.heads = self.map(tables[0], 512)
            return model
        model.head, model.open = self.bits(8), tables[0][self.about(MAP_TABLE)]
        model.forms = [self.form(tables) for _ in range(208)]
        while len(model.keys) < (0x2A00 if model.unit == THUMB else 0x10000):
            model.keys += [model.forms[self.bits(8)]] * (self.about(KEY_RUN) + 1)
        model.families = [SimpleNamespace(tops=tables[0][self.about(MAP_TABLE)],
                                          popular=self.list(POPULAR), recent=deque([0] * 256, 256),
                                          landmark=0, local=0) for _ in range(5)]
        return model

    def operand(self, cells):
        symbol = self.symbol(cells)
        return symbol >> 10, signed(symbol >> 5 & 31, 5) << (symbol & 31) | self.bits(symbol & 31)

    def entry(self, form, met):
        fields = 0
        for width, table, shift in form.fields:
            field = self.symbol(table.cells)
            met.add(("field", field is None))
            fields |= (self.bits(width) if field is None else field) << shift
        return fields, self.symbol(form.after_literal.cells)

    def queues(self, model, met):
        """Returns the room that they take."""
        room = 0
        for use, read, size in (0, self.symbol, 2), (3, self.number, 4), (4, self.operand, 4):
            for table in model.tables[use]:
                table.queue += (read(table.cells) for _ in range(self.about(QUEUE_SIZE)))
                room += (len(table.queue) * size + 3) // 4 * 4
        for form in filter(None, model.forms):
            form.queue += (self.entry(form, met) for _ in range(self.about(QUEUE_SIZE)))
            room += 4 * len(form.queue)
        return room


def take(owner):
    return owner.queue.popleft()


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
        read.topics = [read.table(3) for _ in range(28)]
        room = 1024 * read.bits(11)
        self.names = [read.about(COUNT) for _ in range(5)]
        self.landmarks = read.list(LANDMARK)
        self.anchors = [(read.about(COUNT), read.about(COUNT)) for _ in range(8)]
        models = [read.model() for _ in range(read.about(COUNT))]
        while len(self.out) < size:
            self.met.add(("later batch", bool(self.out)))
            blocks = read.about(COUNT) + 1
            assert sum(read.queues(model, self.met) for model in models if read.bits(1)) <= room
            for _ in range(blocks):
                self.block(models, size)
            assert not any(owner.queue for model in models
                           for owner in sum(model.tables, model.forms) if owner)
        assert read.state == 0 and not any(model.waiting for model in models)

    def block(self, models, part_size):
        kind, self.start = self.read.about(BLOCK_KIND), len(self.out)
        size = min(16384, part_size - self.start) - self.read.about(BLOCK_SIZE)
        self.met.add(("block", min(kind, 2)))
        self.distance = 1 if self.start else None
        if kind == 0:
            self.stored(size)
        elif kind == 1:
            self.out += bytes(size)
        elif models[kind - 2].unit == BYTE:
            self.bytes(models[kind - 2], self.start + size)
        else:
            self.units(models[kind - 2], self.start + size)

    def find_distance(self, model, length, reach):
        self.met.add(("match", model.unit, reach))
        if reach == NEAR:
            self.distance = take(model.matches[length if length < 16 else 0])
        elif reach == FAR:
            self.distance = take(model.matches[17]) + (len(self.out) - self.start >> model.unit)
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
            kind, low = divmod(take(model.heads[context]), 256)
            if kind == 0:
                self.out.append(low)
            elif kind == 4:
                self.met.add(("name", low))
                index += take(model.matches[16]) * (-1 if low else 1)
                self.out += self.spell(index)
            else:
                distance = self.find_distance(model, low + 1, kind - 1)
                for _ in range(low + 1):
                    self.out.append(self.out[-distance])
            context = self.out[-1] + (256 if kind else 0)

    def load(self, unit, at):
        word = int.from_bytes(self.out[at:at + 4], "little")
        return (word << 16 | word >> 16) & MASK if unit == THUMB else word

    def store(self, unit, at, word, size):
        word = (word << 16 | word >> 16) & MASK if unit == THUMB else word
        self.out[at:at + size] = word.to_bytes(4, "little")[:size]

    def literal(self, model, form):
        self.met.add(("literal", form.kind))
        fields, model.head = take(form)
        word = (form.bits ^ fields) << (16 if form.size == 2 else 0)
        if form.kind in OPEN:
            word ^= take(model.open) << 24
        if form.kind in PATCH:
            word ^= self.load(model.unit, len(self.out) - (self.distance << model.unit))
        self.put(model, form, word, 0)

    def match(self, model, reach, length):
        self.met.add(("long", length == 0))
        length = length or take(model.matches[16])
        distance = self.find_distance(model, length, reach)
        for _ in range(length):
            word = self.load(model.unit, len(self.out) - distance)
            thumb_key = (word >> 20) + ((word & 0xD000) >> 3) if word >= 0xE8000000 else word >> 22
            form = model.keys[word >> 16 if model.unit == WORD else thumb_key]
            self.met.add(("copy", form.kind))
            self.put(model, form, word, distance)
        model.head = take(form.after_match)

    def units(self, model, end):
        while len(self.out) < end:
            if model.head < 208:
                self.literal(model, model.forms[model.head])
            else:
                self.match(model, *divmod(model.head - 208, 16))

    def put(self, model, form, word, distance):
        """`distance` is 0 for a literal."""
        at = len(self.out)
        if form.operand:
            register = word >> (12 if model.unit == WORD else 8) & 15
            if form.operand in MOVT and model.high_half[register]:
                value, model.high_half[register] = model.high_half[register], 0
            else:
                value = self.value(model, form, word, distance)
            if form.operand in MOVW:
                model.high_half[register] = value >> 16
            word = with_value(OPERANDS[form.operand], word, at, value)
        self.store(model.unit, at, word, form.size)
        if form.kind in ENDING:
            self.pass_mark(model)

    def pass_mark(self, model):
        for mark, form, word, at in model.waiting:
            if mark == len(model.marks):
                word = with_value(OPERANDS[form.operand], word, at, len(self.out))
                self.store(model.unit, at, word, form.size)
        model.waiting = [waiter for waiter in model.waiting if waiter[0] != len(model.marks)]
        model.marks.append(len(self.out))

    def value(self, model, form, word, distance):
        operand, at, passed = OPERANDS[form.operand], len(self.out), len(model.marks)
        family, end = model.families[operand.family], at + form.size
        tag, number = take(form.operands[distance > 0])
        mode, value = tag >> 2, number << (tag & 3)
        self.met.add(("mode", 8 if mode == 9 else min(mode, 10)))
        if mode == 0:
            self.met.add(("copied", form.operand))
            return value_of(operand, word, at - distance if operand.family == 1 else at)
        if mode == 1:
            model.callers[passed + number & 127] = end
            self.met.add(("waits", form.kind) if number >= 0 else ("passed mark",))
            if number < 0:
                return model.marks[passed + number]
            model.waiting.append((passed + number, form, word, at))
            return end + 4
        if mode in (2, 3):
            return (family.recent if mode == 2 else family.popular)[number]
        if mode == 4:
            value += take(family.tops) << 24
        elif mode == 5:
            value += end
        elif mode == 6:
            value += model.callers[passed - 1 & 127]
        elif mode == 7:
            while family.local < len(self.landmarks) and self.landmarks[family.local] < end:
                family.local += 1
            family.landmark = family.local + number
            value = self.landmarks[family.landmark]
        elif mode in (8, 9):
            bias, is_relative = self.anchors[tag & 7]
            self.met.add(("relative", is_relative))
            family.landmark += number
            value = self.landmarks[family.landmark] + bias - end * is_relative
        else:
            value += family.recent[mode - 10]
        family.recent.appendleft(value & MASK)
        return value & MASK


FEATURES = {
    *(("part", kind) for kind in range(2)), *(("block", kind) for kind in range(3)),
    *(("match", unit, reach) for unit in range(3) for reach in range(3)),
    *((name, flag) for name in ("name", "field", "long", "relative") for flag in (0, 1)),
    *(("literal", kind) for kind in range(26)), *(("copy", kind) for kind in OPERAND_OF),
    *(("copied", kind) for kind in (1, 3, 5, 7, 12, 13)),
    *(("waits", kind) for kind in (6, 16, 24)), ("passed mark",),
    *(("mode", mode) for mode in (*range(9), 10)),
}


def frozen(name="dense"):
    """A stream of a release, which must never change: (stream, output size, SHA-256)."""
    size, digest, *lines = Path(__file__).with_name(f"{name}_frozen.txt").read_text().split()
    return base64.b64decode("".join(lines)), int(size), digest


def decode(stream):
    """Returns the output, and which of FEATURES, or others like them, the stream has."""
    reader, met, output = Reader(stream), set(), b""
    while reader.at < len(reader.text):
        output += Part(reader, met).out
    return output, met
