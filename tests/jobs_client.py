"""A client of the job routes, and a site that keeps a job running for as long as a test likes."""

import json
import threading
from contextlib import contextmanager

from loopback import serving
from samples import FALLACY, PLAIN
from support import PATIENCE_SECONDS, wait_for

POSTS = [
    {"id": "1", "text": PLAIN},
    {"id": "2", "parent": "1", "text": FALLACY, "stance": "deny"},
]
URL = "https://news.ycombinator.com/item?id=1"


class Jobs:
    def __init__(self, server, key=None):
        self._server, self._key = server, key

    def request(self, method, path, **options):
        return self._server.request(method, f"/v1/{path}", self._key, **options)

    def post(self, **body):
        return self.request("POST", "threads", json=body)

    def submit(self, **body):
        response = self.post(**body)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def get(self, job_id, part=""):
        return self.request("GET", f"jobs/{job_id}{part}")

    def delete(self, job_id):
        return self.request("DELETE", f"jobs/{job_id}")

    def ended(self, job_id):
        wait_for(lambda: self.get(job_id).json()["status"] in ("done", "failed"))
        return self.get(job_id).json()

    def result(self, job_id):
        job = self.ended(job_id)
        assert job["status"] == "done", job["error"]
        return job["result"]


class SlowSite:
    """Hacker News, but it answers only while `open` is set."""

    def __init__(self):
        self.open = threading.Event()
        self._visits = threading.Semaphore(0)

    def await_visit(self):
        assert self._visits.acquire(timeout=PATIENCE_SECONDS)

    def respond(self, request):
        self._visits.release()
        self.open.wait()
        item = {"id": 1, "title": PLAIN, "children": [{"id": 2, "text": FALLACY}]}
        return 200 if request.path.endswith("/1") else 404, {}, json.dumps(item).encode()


@contextmanager
def slow_site():
    site = SlowSite()
    with serving(site.respond) as port:
        site.settings = {"FALLAX_HACKER_NEWS_API": f"http://127.0.0.1:{port}"}
        try:
            yield site
        finally:
            site.open.set()
