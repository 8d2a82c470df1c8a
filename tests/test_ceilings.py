"""Images do not grow, nor boots slow down, unnoticed. Sizes and modelled cycles are exact."""
import pytest
from conftest import CODECS

from qemu.bench import ceilings
from qemu.bench.results import with_variants

TABLE = ceilings.read_table()


def test_every_codec_has_ceilings():
    assert sorted(TABLE) == sorted(with_variants(CODECS))


@pytest.mark.parametrize("codec", TABLE)
def test_size_and_cycles_are_under_their_ceilings(codec):
    over = {column: f"{value:,} > {TABLE[codec][column]:,}"
            for column, value in ceilings.present(codec).items() if value > TABLE[codec][column]}
    assert not over, "if this is meant, run `make update-ceilings`"
