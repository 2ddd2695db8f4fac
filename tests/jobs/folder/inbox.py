"""Job files, and a folder that a job watches."""

import os
from dataclasses import replace

from gui_importer.jobs.job_file import read_jobs
from gui_importer.jobs.server import Server
from tests.cli.running import text_file


def job_file(folder, db, **jobs):
    return text_file(folder / "jobs.toml", "version = 1", *(f"[jobs.{n}]\ndb = '{db.url}'\n{jobs[n]}" for n in jobs))


class Inbox:
    """A file job, whose files need no time to settle."""

    def __init__(self, folder, db, keys="", columns="code VARCHAR(9), qty INTEGER"):
        if columns:
            db.execute(f"CREATE TABLE sale ({columns})")
        self.folder = folder / "in [1]"
        self.folder.mkdir()
        text_file(folder / "sale.toml", "version = 1", "nulls = ['-']")
        self.url, self.log, self._clock = db.url, [], 1_700_000_000
        self.set_keys(keys)

    def set_keys(self, keys):
        keys += "\nfiles = 'in [1]/*'\ntable = 'sale'\nevery = 60\nprofile = 'sale.toml'"
        self.file = read_jobs(job_file(self.folder.parent, self, sales=keys))
        assert not self.file.mistakes

    def put(self, name, text):
        """Each file is newer than the last."""
        path = self.folder / name
        path.write_text(text, newline="")
        self._clock += 10
        os.utime(path, (self._clock, self._clock))
        return path

    def tick(self, settle=0):
        [job] = self.file.jobs
        job = replace(job, source=replace(job.source, settle=settle))
        self.results = Server(self.file, self.log.append, lambda: False).run(job)
        return [(each.state, each.handled) for each in self.results if each.file or each.error]

    def logged(self, words):
        return sum(words in line for line in self.log)
