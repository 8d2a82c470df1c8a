"""What is particular to gzip. test_decoders.py has the tests for every codec."""
import functools
import gzip
import random
import struct
import zlib

import pytest

from decoders import samples, trials
from decoders.trials import Trial

CORES = ["arm926", "arm1176", "cortex-a9"]  # one for each loop
WINDOW = random.Random(1).randbytes(32768)  # after which the loops take over
SLICE_SIZE = 1 << 20
END_OF_BLOCK = 256
LENGTHS = [(3 + rank, 0) for rank in range(4)] + [
    (3 + (4 + rank % 4 << rank // 4 - 1), rank // 4 - 1) for rank in range(4, 28)] + [(258, 0)]
DISTANCES = [(1, 0), (2, 0)] + [
    (1 + (2 + rank % 2 << rank // 2 - 1), rank // 2 - 1) for rank in range(2, 30)]
FIXED_TOKENS = dict(enumerate([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8))
FIXED_DISTANCES = dict.fromkeys(range(32), 5)


def codewords(lengths):
    words, word, previous = {}, 0, 0
    for bits, symbol in sorted((bits, symbol) for symbol, bits in lengths.items()):
        word <<= bits - previous
        words[symbol], word, previous = f"{word:0{bits}b}", word + 1, bits
    return words


class Writer:
    """Writes any deflate stream, well formed or not. Codes are {symbol: length in bits}."""

    def __init__(self, start=WINDOW):
        self.bits, self.image = [], bytearray()
        self.tokens = self.distances = {}
        self.stored(start)

    def put(self, value, count):
        self.bits.append(f"{value:0{count}b}"[::-1][:count])

    def stored(self, data, size=None):
        size = len(data) if size is None else size
        self.put(0, 3 + -(sum(map(len, self.bits)) + 3) % 8)
        for byte in struct.pack("<2H", size, size ^ 0xFFFF) + data:
            self.put(byte, 8)
        self.image += data
        return self

    def fixed(self, last=0):
        self.put(last | 1 << 1, 3)
        self.tokens, self.distances = codewords(FIXED_TOKENS), codewords(FIXED_DISTANCES)
        return self

    def dynamic(self, tokens, distances):
        self.put(2 << 1 | (286 - 257) << 3 | (30 - 1) << 8 | (19 - 4) << 13, 17)
        for bits in [0] * 3 + [4] * 16:  # each code length stands for itself
            self.put(bits, 3)
        for code, count in (tokens, 286), (distances, 30):
            self.bits += [f"{code.get(symbol, 0):04b}" for symbol in range(count)]
        self.tokens, self.distances = codewords(tokens), codewords(distances)
        return self

    def token(self, symbol):
        self.bits.append(self.tokens[symbol])
        self.image += bytes([symbol]) if symbol < END_OF_BLOCK else b""
        return self

    def match(self, length_symbol, distance_symbol, extra=lambda count: (1 << count) - 1):
        values = []
        for word, (base, count) in ((self.tokens[length_symbol], LENGTHS[length_symbol - 257]),
                                    (self.distances[distance_symbol], DISTANCES[distance_symbol])):
            values.append(base + extra(count))
            self.bits.append(word)
            self.put(values[-1] - base, count)
        length, distance = values
        self.image += (self.image[-distance:][:length] * length)[:length]
        return self

    def raw(self, bits):
        self.bits.append(bits)
        return self

    def trial(self, name):
        """Ends the stream with an empty block."""
        bits = "".join(self.fixed(last=1).token(END_OF_BLOCK).bits)
        body = int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")
        trailer = struct.pack("<2I", zlib.crc32(self.image), len(self.image))
        return Trial(name, b"\x1f\x8b\x08" + bytes(7) + body + trailer, bytes(self.image))


def random_code(rng, symbols):
    """A complete code, anywhere from balanced to as deep as deflate allows."""
    lengths, skew = [1, 1], rng.random()
    while len(lengths) < len(symbols):
        splittable = [bits for bits in lengths if bits < 15]
        bits = max(splittable) if rng.random() < skew / 3 else rng.choice(splittable)
        lengths.remove(bits)
        lengths += [bits + 1] * 2
    rng.shuffle(lengths)
    return dict(zip(symbols, lengths))


def random_blocks(seed):
    """Symbols are drawn evenly, so long codes follow each other as in no real stream."""
    rng, writer = random.Random(seed), Writer()
    for _ in range(30):
        literals = rng.sample(range(256), rng.choice([1, 12, 256]))
        lengths = rng.sample(range(257, rng.choice([264, 286])), rng.randint(1, 7))
        distances = rng.sample(range(30), rng.choice([2, 6, 30]))
        writer.dynamic(random_code(rng, [*literals, END_OF_BLOCK, *lengths]),
                       random_code(rng, distances))
        for _ in range(rng.choice([0, 300])):
            if rng.random() < 0.6:
                writer.token(rng.choice(literals))
            else:
                writer.match(rng.choice(lengths), rng.choice(distances), rng.getrandbits)
        writer.token(END_OF_BLOCK)
        if rng.random() < 0.3:
            writer.stored(rng.randbytes(rng.randrange(60)))
    return writer.trial(f"random blocks {seed}")


def ladder(symbols):
    """Codewords of 1, 2, 3... bits."""
    return {symbol: min(rank + 1, len(symbols) - 1) for rank, symbol in enumerate(symbols)}


def full_refills():
    """Every run of literals before every match that could take a bit more than a refill gives."""
    writer = Writer()
    for length_bits in range(6, 13):
        tokens = [0xFF - rank for rank in range(14)]
        tokens.insert(length_bits - 1, 257)
        writer.dynamic(ladder([*tokens, END_OF_BLOCK]), ladder([29, 28, 27]))
        for literal in set(tokens[7:13]) - {257}:
            for run in range(7):
                for distance in 27, 28, 29:
                    for _ in range(run):
                        writer.token(literal)
                    writer.match(257, distance)
        writer.token(END_OF_BLOCK)
    return writer.trial("full refills")


def every_copy():
    rng, writer = random.Random(1), Writer()
    for length in range(257, 286):
        for distance in range(10):
            writer.dynamic(ladder([length, *range(1, 5), END_OF_BLOCK]), {distance: 1})
            for run in range(8):
                for _ in range(run + 4):
                    writer.token(rng.randint(1, 4))
                writer.match(length, distance, rng.getrandbits)
            writer.token(END_OF_BLOCK)
    return writer.trial("every near copy, with one distance codeword")


def repeated_longest_matches():
    """Repeats are merged, up to a token that differs in its last bit, or the end of the Image."""
    rng, writer = random.Random(2), Writer()
    for distance in [*range(12), 29]:
        writer.dynamic(ladder([285, *range(1, 9), END_OF_BLOCK]), {distance: 1})
        for count in 1, 2, 3, 12:
            for _ in range(rng.randint(24, 50)):
                writer.token(rng.randint(1, 8))
            for _ in range(count):
                writer.match(285, distance, lambda bits: 0)
            for _ in range(count):
                writer.match(285, distance, lambda bits: 1 << bits >> 1)
        writer.token(END_OF_BLOCK)
    return writer.trial("repeated longest matches")


def fullest_queue():
    """Nothing but the shortest matches, each of which copies from the last few."""
    rng, writer = random.Random(3), Writer().dynamic({257: 1, END_OF_BLOCK: 1}, ladder([6, 8, 20]))
    for _ in range(3000):
        writer.match(257, rng.choice([6, 8, 20]), rng.getrandbits)
    # Runs are cut short unless much input is left.
    return writer.token(END_OF_BLOCK).stored(WINDOW[:4096]).trial("the fullest queue")


def output_at_the_heels_of_input():
    """In place, each run overwrites most of the input that it has read."""
    writer = Writer().fixed()
    for _ in range(4):
        writer.match(285, 29)
    for byte in WINDOW[:8000]:
        writer.token(byte % 144)
    return writer.token(END_OF_BLOCK).trial("output at the heels of the input")


@functools.cache
def well_formed():
    no_distances = Writer(b"").dynamic({7: 1, END_OF_BLOCK: 1}, {}).token(7).token(END_OF_BLOCK)
    cases = [*map(random_blocks, range(8)), full_refills(), every_copy(),
             repeated_longest_matches(), fullest_queue(), output_at_the_heels_of_input(),
             no_distances.trial("no distance code"),
             Writer().fixed().match(285, 29).token(END_OF_BLOCK).trial("the farthest match")]
    for trial in cases:
        assert gzip.decompress(trial.stream) == trial.image
    return cases, trials.check_on_host("gzip", cases)


@functools.cache
def malformed():
    """Streams that do the most harm for their length, which random damage would seldom find."""
    def ended(name, writer):
        return writer.token(END_OF_BLOCK).trial(name)

    def flood(length, distance, tokens, distances):
        writer = Writer().dynamic(ladder(tokens), ladder(distances))
        for _ in range(3000):
            writer.match(length, distance)
        return ended("", writer)

    cases = [ended("a match before the start", Writer(WINDOW[1:]).fixed().match(257, 29)),
             ended("too many codewords", Writer().dynamic({0: 1, 1: 1, END_OF_BLOCK: 1}, {})),
             ended("too few codewords", Writer().dynamic({0: 2, END_OF_BLOCK: 2}, {})),
             ended("a match with no distance code",
                   Writer().dynamic({257: 1, END_OF_BLOCK: 1}, {}).token(257).raw("0")),
             Writer().stored(b"", 65535).trial("a stored block past the input"),
             *(ended(f"length symbol {symbol}", Writer().fixed().token(symbol))
               for symbol in (286, 287)),
             *(ended(f"distance symbol {symbol}", Writer().fixed().token(257).raw(f"{symbol:05b}"))
               for symbol in (30, 31))]
    long_output = flood(285, 0, [285, END_OF_BLOCK], [0, 1])
    long_copies = flood(284, 20, [284, END_OF_BLOCK], [20, 1])
    long_input = flood(257, 29, [*range(10), 257, END_OF_BLOCK], [*range(8), 29])
    for size in range(len(WINDOW) - 1, len(WINDOW) + 9000, 1001):
        cases += [Trial(f"output past {size}", long_output.stream, bytes(size)),
                  Trial(f"far output past {size}", long_copies.stream, bytes(size)),
                  Trial(f"input cut at {size}", long_input.stream[:size], bytes(1 << 20))]
    return [*cases, Trial("bytes after the trailer", long_input.stream + b"\0", long_input.image)]


@pytest.mark.parametrize("core", CORES)
def test_loops_decode_codes_that_no_encoder_would_choose(core):
    trials.check_on_core("gzip", core, *well_formed())


def test_host_refuses_malformed_streams():
    for trial, outcome in zip(malformed(), trials.on_host("gzip", malformed())):
        assert not outcome.is_accepted, trial


@pytest.mark.parametrize("core", CORES)
def test_loops_refuse_malformed_streams_within_their_buffers(core):
    for trial, pair in zip(malformed(), trials.on_core("gzip", core, malformed())):
        assert not any(outcome.is_accepted for outcome in pair), trial


def test_stream_is_smaller_than_gzips_best():
    kernel = samples.real_kernel()
    assert len(trials.encode("gzip", kernel)) < 0.985 * len(gzip.compress(kernel, 9))


@pytest.mark.parametrize("past_border", [0, 1, 3, 20000])
def test_slices_join_and_share_their_window(past_border):
    image = bytes(SLICE_SIZE - 20000) + WINDOW[:20000] + WINDOW[:past_border]
    stream = trials.encode("gzip", image)
    assert gzip.decompress(stream) == image
    assert len(stream) < 22500


def test_blocks_follow_the_data():
    """A byte takes four bits if each part has its own block, and six if they share one."""
    rng = random.Random(4)
    image = b"".join(bytes(rng.choices(range(first, first + 16), k=9000 + first))
                     for first in range(0, 64, 16))
    stream = trials.encode("gzip", image)
    assert gzip.decompress(stream) == image
    assert 8 * len(stream) < 4.5 * len(image)


def test_bytes_that_hardly_shrink_are_stored():
    image = bytes(random.Random(5).choices(range(250), k=60000))
    assert image in trials.encode("gzip", image)
