"""Runs several jobs in one process, ahead of need: a process costs more than a job does."""

import contextlib
from collections.abc import Sequence

from course_lib.sandbox.job import Job, ProcessRunner
from course_lib.sandbox.limits import Stopped
from course_lib.sandbox.wire import Reply


class Ahead:
    """A runner with some replies at hand. The jobs must be unable to affect each other.

    If their process is stopped, each is run alone when it is asked for, under its own limits.
    """

    def __init__(self, runner: ProcessRunner, jobs: Sequence[Job]) -> None:
        self.limits, self.confined = runner.limits, runner.confined
        self._runner = runner
        self._ready: dict[str, tuple[Job, Reply]] = {}
        if len(jobs) > 1:
            with contextlib.suppress(Stopped):
                replies = runner.run_together(jobs)
                self._ready = {job.task.name: (job, reply) for job, reply in zip(jobs, replies)}

    def run(self, job: Job) -> Reply:
        done, reply = self._ready.get(job.task.name, (None, None))
        is_same = done and done.task is job.task and done.program == job.program
        return reply if reply and is_same and not job.replaced else self._runner.run(job)

    def close(self) -> None:
        self._runner.close()
