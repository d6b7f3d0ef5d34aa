import pytest

from course_lib import exercises
from course_lib.classroom.assignment import choose
from course_lib.classroom.grade import grade
from course_lib.sandbox.isolation import Isolation
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.runner import best_isolation, open_runner

LIMITS = Limits(seconds=1)


@pytest.fixture(scope="module")
def runner():
    with open_runner(LIMITS, best_isolation(LIMITS)) as runner:
        yield runner


@pytest.fixture
def confined(runner):
    if not runner.confined:
        pytest.skip("The sandbox needs Linux with bubblewrap.")
    return runner


@pytest.fixture(scope="module")
def unconfined():
    with open_runner(LIMITS, Isolation()) as runner:
        yield runner


@pytest.fixture
def graded(runner):
    def run(files, only="softmax", runner=runner, **choices):
        contents = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
        readers = [(name, lambda content=content: content) for name, content in contents.items()]
        chosen = choose(only=only, **choices).exercises()
        return grade("learner", readers, chosen, exercises.by_name(), runner)

    return run
