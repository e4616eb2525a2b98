"""Who may use each route, and how often."""

import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from jobs_client import POSTS
from language_model import language_model
from samples import PLAIN
from support import assert_problem, bearer, run_fallax, running_server, wait_for

from fallax.errors import BusyError
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore
from fallax.storage.rates import RateLimits
from fallax.web.app import create_app

RULES = {
    "anyone": """
        GET /
        GET /docs
        GET /health
        GET /report.css
        GET /static/{file_path}
        HEAD /static/{file_path}
        GET /schema
        GET /schema/openapi.json
        GET /schema/{path}
    """,
    "reader": """
        GET /metrics
        POST /v1/analyze
        GET /v1/models
        POST /v1/reports
        POST /v1/threads
        GET /v1/jobs/{job_id}
        DELETE /v1/jobs/{job_id}
        GET /v1/jobs/{job_id}/picture
        GET /v1/jobs/{job_id}/report
        GET /v1/counterarguments
        POST /v1/counterarguments
    """,
    "admin": """
        GET /v1/admin/models
        POST /v1/admin/models
        POST /v1/admin/models/{name}/activate
        POST /v1/admin/models/{name}/rollback
        DELETE /v1/admin/models/{name}/versions/{version}
        GET /v1/admin/cases
        POST /v1/admin/cases
        POST /v1/admin/cases/import
        GET /v1/admin/cases/export
        DELETE /v1/admin/cases/{case_id}
        GET /v1/admin/reports
        GET /v1/admin/reports/export
        POST /v1/admin/reports/{report_id}/accept
        DELETE /v1/admin/reports/{report_id}
    """,
}
ROUTES = {
    line.strip(): rule for rule, lines in RULES.items() for line in lines.strip().splitlines()
}
# The refusal that each caller gets, where a key is needed and on loopback.
CALLERS = ("no key", "wrong", "revoked", "reader", "admin")
REFUSALS = {
    ("anyone", True): (None, None, None, None, None),
    ("anyone", False): (None, None, None, None, None),
    ("reader", True): (401, 401, 401, None, None),
    ("reader", False): (None, 401, 401, None, None),
    ("admin", True): (401, 401, 401, 403, None),
    ("admin", False): (401, 401, 401, 403, None),
}


@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_every_route_has_a_rule(tmp_path):
    app = create_app(Settings(tmp_path), needs_key=False)
    # OPTIONS is answered with the list of methods and nothing else.
    routes = {
        f"{method} {route.path_format}"
        for route in app.routes
        for method in route.methods or ["ANY"]
        if method != "OPTIONS"
    }
    assert routes == set(ROUTES)


@pytest.mark.parametrize("needs_key", [True, False])
def test_every_route_keeps_to_its_rule(request, needs_key):
    server = request.getfixturevalue("keyed_server" if needs_key else "server")
    keys = KeyStore(open_database(Settings(server.home)))
    callers = {name: bearer(keys.create(name, name)) for name in ("reader", "admin")}
    callers |= {"no key": {}, "wrong": bearer("fallax_wrong")}
    callers["revoked"] = bearer(keys.create("revoked", "admin"))
    keys.revoke(keys.all()[-1].id)
    with server.client() as client:
        for route, rule in ROUTES.items():
            method, path = route.replace("{job_id}", str(uuid.uuid4())).split()
            path = re.sub(r"{\w+}", "999999", path)
            statuses = [
                client.request(method, path, headers=callers[name]).status_code for name in CALLERS
            ]
            refusals = tuple(status if status in (401, 403) else None for status in statuses)
            assert refusals == REFUSALS[rule, needs_key] and max(statuses) < 500, route
            foreign = {**callers["admin"], "Origin": "https://example.com"}
            assert client.request(method, path, headers=foreign).status_code == 403, route


def test_a_key_works_until_it_is_revoked_and_is_never_stored(keyed_server):
    home, key = keyed_server.home, keyed_server.create_key()
    with keyed_server.client(key) as client, keyed_server.client() as stranger:
        assert_problem(stranger.get("/v1/models"), 401, "Send a key")
        assert_problem(stranger.get("/v1/models", headers=bearer(key[:-1])), 401, "wrong")
        assert client.get("/v1/models").status_code == 200
        listing = run_fallax("keys", "list", home=home).stdout
        assert key not in listing and key.encode() not in (home / "fallax.db").read_bytes()
        run_fallax("keys", "revoke", listing.splitlines()[-1].split()[0], home=home)
        assert_problem(client.get("/v1/models"), 401, "revoked")


def test_a_keys_limits_hold_across_servers_and_touch_nobody_else(tmp_path):
    limited = {
        "threads": {"posts": POSTS},
        "reports": {"quote": PLAIN, "fallacy": "straw_man"},
        "counterarguments": {"quote": PLAIN},
    }
    settings = {f"FALLAX_RATE_{kind.upper()}_PER_HOUR": "2" for kind in limited}
    settings["FALLAX_RATE_REQUESTS_PER_MINUTE"] = "20"
    keys = KeyStore(open_database(Settings(tmp_path)))
    ann, bo = (bearer(keys.create(name, "reader")) for name in ("ann", "bo"))
    with (
        language_model() as model,
        running_server(tmp_path, "--no-worker", **settings, **model.environment) as first,
        running_server(tmp_path, "--no-worker", **settings, **model.environment) as second,
        first.client() as one,
        second.client() as other,
    ):
        for kind, body in limited.items():
            path = f"/v1/{kind}"
            assert one.post(path, json={}, headers=ann).status_code == 400
            assert all(to.post(path, json=body, headers=ann).is_success for to in (one, other))
            assert_problem(one.post(path, json=body, headers=ann), 429, f"{kind}: 2 per hour")
            assert all(one.post(path, json=body, headers=h).is_success for h in (bo, {}, {}, {}))
        assert len(model.requests) == 6
        wait_for(lambda: other.get("/v1/models", headers=ann).status_code == 429)
        assert all(one.get("/v1/models").is_success for _ in range(30))
        wait_for(lambda: one.get("/v1/models", headers=ann).is_success)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_racing_processes_share_one_allowance(request, tmp_path, database):
    url = database != "sqlite" and request.getfixturevalue("postgres_server").create_database()
    settings = Settings(tmp_path, database_url=url or None, rate_threads_per_hour=100)
    processes = [RateLimits(open_database(settings), settings) for _ in range(3)]

    def spend(limits):
        with suppress(BusyError):
            return limits.spend(1, "threads") is None

    with ThreadPoolExecutor(6) as pool:
        assert sum(filter(None, pool.map(spend, processes * 100))) == 100
