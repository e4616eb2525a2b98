"""A client of the job routes, and a site that keeps a job running for as long as a test likes."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from samples import FALLACY, PLAIN
from support import wait_for

POSTS = [
    {"id": "1", "text": PLAIN},
    {"id": "2", "parent": "1", "text": FALLACY, "stance": "deny"},
]
URL = "https://news.ycombinator.com/item?id=1"


class Jobs:
    def __init__(self, server, key=None):
        self._url = server.url
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def request(self, method, path, **options):
        url = f"{self._url}/v1/{path}"
        return httpx.request(method, url, headers=self._headers, timeout=60, **options)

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


class SlowSite(ThreadingHTTPServer):
    """Hacker News, but it answers only while `open` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Item)
        self.settings = {"FALLAX_HACKER_NEWS_API": f"http://127.0.0.1:{self.server_port}"}
        self.open = threading.Event()
        self._visits = threading.Semaphore(0)

    def await_visit(self):
        assert self._visits.acquire(timeout=120)

    def hold(self):
        self._visits.release()
        self.open.wait()


class _Item(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.hold()
        item = {"id": 1, "title": PLAIN, "children": [{"id": 2, "text": FALLACY}]}
        # The worker that asked may have been killed by now.
        with suppress(ConnectionError):
            self.send_response(200 if self.path.endswith("/1") else 404)
            self.end_headers()
            self.wfile.write(json.dumps(item).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def slow_site():
    with SlowSite() as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield site
        finally:
            site.open.set()
            site.shutdown()
