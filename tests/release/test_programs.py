"""A program written against a release, with the models that it saved, gives the same results."""

import pytest

from .replay import RELEASES, differences, plain, program, read

FUNCTIONS = [
    pytest.param(release, name, id=f"{release.name}-{name}")
    for release in RELEASES
    for name in read(release / "values.json")
]


@pytest.mark.parametrize(("release", "name"), FUNCTIONS)
def test_a_function_returns_what_it_did(release, name, desk):
    today = plain(program(release)[name](desk))
    assert differences(read(release / "values.json")[name], today) == []
