"""Job files, and a folder that a job watches."""

from dataclasses import replace

from gui_importer.jobs.job_file import read_jobs
from gui_importer.jobs.server import Server
from tests.cli.running import text_file


def job_file(folder, db, **jobs):
    return text_file(folder / "jobs.toml", "version = 1", *(f"[jobs.{n}]\ndb = '{db.url}'\n{jobs[n]}" for n in jobs))


class Inbox:
    """A file job, whose files need no time to settle."""

    def __init__(self, folder, db):
        db.execute("CREATE TABLE sale (code VARCHAR(9), qty INTEGER)")
        self.folder = folder / "in [1]"
        self.folder.mkdir()
        text_file(folder / "sale.toml", "version = 1", "nulls = ['-']")
        keys = "files = 'in [1]/*'\ntable = 'sale'\nevery = 60\nprofile = 'sale.toml'"
        self.file = read_jobs(job_file(folder, db, sales=keys))

    def tick(self, settle=0):
        [job] = self.file.jobs
        job = replace(job, source=replace(job.source, settle=settle))
        results = Server(self.file, print, lambda: False).run(job)
        return [(each.state, each.handled) for each in results if each.file or each.error]
