"""What a learner's code can reach. Each attempt is made with and without the sandbox."""

import socket
import sys
from pathlib import Path

import pytest

import course_lib
from course_lib.grading.observe import Task
from course_lib.sandbox.isolation import Isolation
from course_lib.sandbox.job import Job
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.program import Program
from course_lib.sandbox.runner import best_isolation, open_runner

each_sandbox = pytest.mark.parametrize("kind", ["nested sandbox", "sandbox each"])


def works(runner, line):
    """Whether the line runs without an exception, inside an answer."""
    source = f"import os, socket\ndef attempt():\n    {line}\n    return 1"
    task = Task("attempt", (), (((), 1),), "", ("", ""))
    seen = runner.run(Job(Program((("test", source),), {}, {}), task, {})).seen
    return seen.outcomes[0].raised is None


@each_sandbox
def test_other_files_the_network_and_new_processes_are_out_of_reach(fenced, kind, tmp_path):
    (tmp_path / "other.py").write_text("another student's work")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"open({str(tmp_path / 'other.py')!r}).read()",
            f"open({__file__!r}).read()",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            f"socket.create_connection({listener.getsockname()!r}, 1)",
            "os.fork() or os._exit(0)",
        ]
        with open_runner(Limits(), fenced(kind)) as runner:
            assert [line for line in attempts if works(runner, line)] == []
            assert works(runner, "open('notes', 'w').write('scratch is writable')")
            for folder in ("/", "/dev", "/dev/shm", Path(course_lib.__file__).parent):
                assert works(runner, f"assert not os.access({str(folder)!r}, os.W_OK)")
        assert not (tmp_path / "new").exists()
        with open_runner(Limits(), Isolation()) as runner:
            assert all(works(runner, line) for line in attempts)


@each_sandbox
def test_a_secret_inside_a_library_folder_is_covered(fenced, kind):
    secret = Path(course_lib.__file__).parent / "data" / "files" / "penguins.csv"
    read = f"assert open({str(secret)!r}).read()"
    for hidden, readable in (([], True), ([secret], False), ([secret.parent], False)):
        with open_runner(Limits(), fenced(kind, hidden)) as runner:
            assert works(runner, read) == readable


def test_nothing_carries_over_to_the_next_answer(isolation, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    with open_runner(Limits(), isolation) as runner:
        assert works(runner, "open('left', 'w').close(); np.left = os.environ['LEFT'] = 'behind'")
        assert works(runner, "assert os.listdir() == [] and not hasattr(np, 'left')")
        assert works(runner, "assert not {'LEFT', 'INSTRUCTORS_TOKEN'} & set(os.environ)")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a fork server.")
def test_an_answer_that_ends_its_server_does_not_stop_the_next():
    with open_runner(Limits(), Isolation(fork=True)) as runner:
        assert works(runner, "os.kill(os.getppid(), 9)")
        assert works(runner, "pass")


def test_the_sandbox_is_chosen_where_it_works_and_only_there(fenced, monkeypatch, tmp_path):
    assert best_isolation(Limits()) == fenced("nested sandbox")
    (tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not best_isolation(Limits()).sandbox
