import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gui_importer.jobs import callback
from gui_importer.jobs.staging import pager
from tests.jobs.staging.tables import TABLES


@pytest.fixture
def shop(db):
    db.execute(*TABLES)
    return db


@pytest.fixture(params=["mysql", "postgresql"])
def server_shop(request):
    db = request.getfixturevalue(f"{request.param}_db")
    db.execute(*TABLES)
    return db


@pytest.fixture
def sqlite_shop(sqlite_db):
    sqlite_db.execute(*TABLES)
    return sqlite_db


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(pager, "SHARD_ROWS", 25)


@pytest.fixture
def listener(monkeypatch):
    """Answers with `statuses`, then with 200. None stands for no answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.last = self.headers, self.rfile.read(int(self.headers["Content-Length"]))
            server.posts.append(json.loads(server.last[1]))
            if status := server.statuses.pop(0) if server.statuses else 200:
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
            else:
                self.rfile.read()

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(callback, "FIRST_WAIT", 0.01)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}/hook?token=s3cret"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
