"""Our reader of safetensors files, against the format's own library."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from safetensors import SafetensorError
from safetensors.numpy import load, save

from course_lib.pretrained._errors import Unusable
from course_lib.pretrained._safetensors import Arrays

floats = arrays(st.sampled_from(["<f2", "<f4", "<f8"]), array_shapes(min_dims=0, min_side=0))
SAMPLE = save({"a": np.arange(6.0).reshape(2, 3), "b": np.arange(12, dtype=np.float32)})


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("arrays") / "model.safetensors"

    def read(content):
        path.write_bytes(content)
        return dict(Arrays(path))

    return read


def described(named):
    return {name: (a.dtype, a.shape, a.tobytes()) for name, a in named.items()}


@given(st.dictionaries(st.text("ab.猫", min_size=1), floats, max_size=4), st.booleans())
def test_it_reads_what_the_library_writes(read, named, with_notes):
    content = save(named, {"format": "pt"} if with_notes else None)
    assert described(read(content)) == described(named)


@settings(max_examples=500)
@given(st.integers(0, len(SAMPLE) - 97), st.sampled_from(list(b'\x00\xff012468-.[]{},"')))
def test_a_damaged_header_is_refused_whenever_the_library_refuses_it(read, at, byte):
    content = SAMPLE[:at] + bytes([byte]) + SAMPLE[at + 1 :]
    try:
        expected = load(content)
    except SafetensorError:
        with pytest.raises(Unusable):
            read(content)
    else:
        assert described(read(content)) == described(expected)


def test_whole_numbers_are_refused_only_when_they_are_asked_for(tmp_path):
    (tmp_path / "m").write_bytes(save({"mask": np.ones(2, np.uint8), "w": np.ones(2)}))
    stored = Arrays(tmp_path / "m")
    assert stored["w"].tolist() == [1, 1]
    with pytest.raises(Unusable, match="type U8"):
        stored["mask"]
