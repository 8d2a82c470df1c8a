"""Every codec, on the host and in the stub's own loops on each class of core."""
import pickle

import pytest

from decoders import references, samples, trials
from decoders.trials import CORE_CLASSES, Trial

REPACKED = ["5 random bytes", "70001 random bytes", "short copies", "patterns", "skewed bytes",
            "Thumb-2 code", "a kernel"]
# How many times to damage each.
DAMAGED = {"13 zeros": 40, "a cut kernel": 150, "ones": 20, "noise, then zeros": 10,
           "patterns": 25, "Thumb-2 code": 20, "a kernel": 25}

every_core = pytest.mark.parametrize("core", CORE_CLASSES)


@pytest.fixture
def kept(once):
    """kept(KEY, make) is what make() returns, computed once for all test processes."""
    def value(key, make):
        path = once(("decoders", key), lambda path: path.write_bytes(pickle.dumps(make())))
        return pickle.loads(path.read_bytes())
    return value


@pytest.fixture
def images(kept):
    return kept("images", samples.images)


@pytest.fixture
def ours(kept, codec, images):
    return kept(("ours", codec), lambda: [Trial(name, trials.encode(codec, image), image)
                                          for name, image in images.items()])


@pytest.fixture
def whole(kept, codec, images, ours):
    """Our streams and those of other encoders, and their outcomes on the host."""
    def make():
        all_trials = ours + references.foreign_trials(codec, {n: images[n] for n in REPACKED})
        return all_trials, trials.on_host(codec, all_trials)
    return kept(("whole", codec), make)


@pytest.fixture
def damaged(kept, codec, whole):
    """Damaged streams, every other one in place at the whole stream's lead."""
    def make():
        return [variant for pair in zip(whole[0], trials.in_place(*whole))
                if pair[0].name in DAMAGED
                for trial in pair
                for variant in samples.damaged(trial, DAMAGED[trial.name] // 2)]
    return kept(("damaged", codec), make)


def test_streams_decode_on_the_host_and_in_place(codec, whole):
    trials.check_on_host(codec, whole[0])


@pytest.mark.parametrize("codec", references.TOOLS)
def test_standard_tool_decodes_our_streams(codec, ours):
    for trial in ours:
        assert references.decode_with_tool(codec, trial.stream) == trial.image, trial


def test_noise_hardly_grows_and_runs_shrink(ours):
    sizes = {trial.name: len(trial.stream) / len(trial.image) for trial in ours}
    assert sizes["70001 random bytes"] < 1.005
    assert sizes["ones"] < 0.01 and sizes["a kernel"] < 0.7


def test_stream_is_the_same_for_any_number_of_threads(codec, images, monkeypatch):
    image = images["a cut kernel"] + bytes(1 << 20) + images["a big-endian kernel"]
    streams = set()
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        streams.add(trials.encode(codec, image))
    assert len(streams) == 1


def test_damage_is_safe_and_noticed_on_the_host(codec, whole, damaged):
    whole_sums = {outcome.stream_sum for outcome in whole[1]}
    for trial, outcome in zip(damaged, trials.on_host(codec, damaged)):
        assert not outcome.is_accepted or outcome.stream_sum not in whole_sums, trial


@every_core
def test_tuned_loops_decode_whole_streams(codec, core, whole):
    trials.check_on_core(codec, core, *whole)


@every_core
def test_tuned_loops_survive_damage(codec, core, whole, damaged):
    whole_sums = {outcome.stream_sum for outcome in whole[1]}
    for trial, pair in zip(damaged, trials.on_core(codec, core, damaged)):
        for outcome in pair:
            assert not outcome.is_accepted or outcome.stream_sum not in whole_sums, trial


@pytest.mark.parametrize("core, fault, complaint", [
    ("arm926", "-", None),
    ("arm926", "w", "abort|outside"),
    ("arm926", "b", "abort"),
    ("arm926", "r", "abort"),
    ("cortex-a9", "m", "abort"),
    ("arm926", "s", "abort"),
    ("arm926", "x", "wrong output"),
    ("arm926", "c", "in place: wrong checksum"),
    ("sa1110", "u", "abort"),
    ("arm926", "u", "abort"),
    ("arm1176", "u", None),
])
def test_rig_catches_a_broken_rule(core, fault, complaint):
    data = fault.encode() + samples.copies(1, 2047, 30)
    trial = [Trial("rogue", data, data)]
    reference = [trials.on_host("lz4", trial)[0]._replace(lead=0)]  # for its checksum
    if complaint:
        with pytest.raises(AssertionError, match=complaint):
            trials.check_on_core("rogue", core, trial, reference)
    else:
        trials.check_on_core("rogue", core, trial, reference)
