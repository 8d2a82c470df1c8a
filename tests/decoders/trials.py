"""Runs a decoder on many streams at once: on the host under the sanitizers, or in QEMU."""
import struct
import subprocess
from collections import namedtuple
from dataclasses import dataclass, replace

from qemu.boards import BOARDS, MIB
from qemu.build import built
from qemu.runner import Setup, run

V5, UNALIGNED, V7, NEON, PRELOAD, ONE_CACHE_LEVEL = 1, 2, 4, 8, 16, 32
# One core for each choice of loops, with the features that the stub finds on it.
CORE_CLASSES = {
    "sa1110": 0,
    "arm926": V5 | PRELOAD,
    "arm1176": V5 | PRELOAD | UNALIGNED,
    "cortex-a9,neon=off": V5 | PRELOAD | UNALIGNED | V7 | ONE_CACHE_LEVEL,
    "cortex-a9": V5 | PRELOAD | UNALIGNED | V7 | ONE_CACHE_LEVEL | NEON,
}

NOT_IN_PLACE = 0xFFFFFFFF
BATCH, REQUEST, OUTCOME = struct.Struct("<2I"), struct.Struct("<5I"), struct.Struct("<5I16s")
RECORD_SIZE = REQUEST.size + OUTCOME.size
RIG_END, RIG_BATCH = 0x20, 34 * MIB
EXCEPTIONS = {0x17: "abort", 0x1B: "undefined instruction"}

Outcome = namedtuple("Outcome", "has_ended is_accepted is_image is_within_buffers lead stream_sum")


@dataclass(frozen=True, repr=False)
class Trial:
    name: str
    stream: bytes
    image: bytes
    lead: int = NOT_IN_PLACE

    def __repr__(self):
        return self.name + ("" if self.lead == NOT_IN_PLACE else ", in place")


def _tool(codec, command, data=b""):
    return subprocess.run([built("codec-tool"), codec, command], input=data, capture_output=True,
                          timeout=900, check=False)


def encode(codec, image):
    done = _tool(codec, "encode", image)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def _batch(codec, trials):
    pool, offsets = bytearray(BATCH.size + len(trials) * RECORD_SIZE), {}

    def place(data):
        if data not in offsets:
            offsets[data] = len(pool)
            pool.extend(data + bytes(-len(data) % 4))
        return offsets[data], len(data)

    BATCH.pack_into(pool, 0, int(_tool(codec, "workspace").stdout or 0), len(trials))
    for index, trial in enumerate(trials):
        fields = *place(trial.stream), *place(trial.image), trial.lead
        REQUEST.pack_into(pool, BATCH.size + index * RECORD_SIZE, *fields)
    return bytes(pool)


def _outcomes(records):
    outcomes = (Outcome(*OUTCOME.unpack_from(records, offset + REQUEST.size))
                for offset in range(0, len(records), RECORD_SIZE))
    return [outcome for outcome in outcomes if outcome.has_ended]


def _check_bounds(trials, outcomes):
    for trial, outcome in zip(trials, outcomes, strict=True):
        assert outcome.is_within_buffers, f"{trial}: wrote outside its buffers"
    return outcomes


def on_host(codec, trials):
    """The outcomes, after checking that each run ended and stayed within its buffers."""
    done = _tool(codec, "try", _batch(codec, trials))
    outcomes = _outcomes(done.stdout)
    assert done.returncode == 0, f"{trials[len(outcomes):][:1]}: {done.stderr.decode()}"
    return _check_bounds(trials, outcomes)


def on_core(codec, core, trials):
    """Likewise. Each trial runs twice, to meet unmapped memory at both ends of its buffers."""
    doubled = [trial for trial in trials for _ in range(2)]
    batch, rig = _batch(codec, doubled), built(f"guest/rig-{codec}.bin")
    result = run(Setup(replace(BOARDS["versatilepb"], cpu=core),
                       {0: rig.read_bytes(), RIG_BATCH: batch}, pc=0, r1=CORE_CLASSES[core],
                       r2=RIG_BATCH, ram_size=RIG_BATCH + (len(batch) // MIB + 1) * MIB,
                       stop_at=RIG_END, timeout=300))
    outcomes = _outcomes(result.read(RIG_BATCH + BATCH.size, len(doubled) * RECORD_SIZE))
    cause = EXCEPTIONS.get(result.cpsr & 0x1F, result.outcome)
    assert len(outcomes) == len(doubled), (
        f"{doubled[len(outcomes)]}: {cause}, in {rig.stem}.elf with registers "
        + " ".join(f"{value:x}" for value in result.registers))
    return list(zip(_check_bounds(doubled, outcomes)[::2], outcomes[1::2]))


def in_place(trials, outcomes):
    """The same trials, with the input as close ahead of the output as the packer would put it."""
    return [replace(trial, lead=outcome.lead) for trial, outcome in zip(trials, outcomes)]


def assert_decoded(trial, outcome, reference):
    """`reference` is the host's outcome with separate buffers."""
    assert outcome.is_accepted, f"{trial}: refused"
    assert outcome.is_image, f"{trial}: wrong output"
    assert outcome.stream_sum == reference.stream_sum, f"{trial}: wrong checksum"


def check_on_host(codec, trials):
    """Asserts that whole streams decode, also in place. Returns the outcomes."""
    references = on_host(codec, trials)
    both = trials + in_place(trials, references)
    outcomes = references + on_host(codec, both[len(trials):])
    for trial, outcome, reference in zip(both, outcomes, 2 * references):
        assert_decoded(trial, outcome, reference)
    return references


def check_on_core(codec, core, trials, references):
    both = trials + in_place(trials, references)
    for trial, pair, reference in zip(both, on_core(codec, core, both), 2 * references):
        for outcome in pair:
            assert_decoded(trial, outcome, reference)
