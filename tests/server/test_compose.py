"""The compose file's commands and settings, on two servers and two workers with no shared disk."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from admin import command
from compose import HEALTH_CHECK, is_healthy, read_services, running_storage
from jobs_client import POSTS, URL, Jobs, slow_site
from loopback import free_port
from released import OLD_TINY, TINY, TINY_THREAD
from samples import PLAIN
from support import run_fallax, running_server, running_worker, wait_for


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    def home():
        return tmp_path_factory.mktemp("container")

    with running_storage(home()) as services, slow_site() as site, ExitStack() as running:
        server, worker = services["server"], services["worker"]
        settings = server["environment"]
        early = run_fallax(*server["command"], home=home(), **settings)
        assert early.returncode == 1 and "fallax keys create" in early.stderr
        key = command(home(), "keys", "create", "me", "--role", "admin", **settings).split()[0]
        for bundle in ([OLD_TINY, "--name", "general"], [TINY_THREAD]):
            command(home(), "models", "install", *bundle, "--force", "--activate", **settings)

        assert (server["command"][0], worker["command"][0]) == ("serve", "worker")
        # The same rules of access as on every address, without opening a port to the network.
        options = [*server["command"][1:], "--host", "127.0.0.1", "--require-key"]
        servers = []
        for _ in range(2):
            servers.append(running.enter_context(running_server(home(), *options, **settings)))
            variables = {**worker["environment"], **site.settings}
            running.enter_context(running_worker(home(), *worker["command"][1:], **variables))
        running.callback(site.open.set)
        clients = [Jobs(server, key) for server in servers]
        yield SimpleNamespace(services=services, site=site, servers=servers, clients=clients)


def on_both_workers(stack):
    """A job is held until another has begun, so each worker must take one."""
    stack.site.open.clear()
    job_ids = []
    for client in stack.clients:
        job_ids.append(client.submit(url=URL))
        stack.site.await_visit()
    stack.site.open.set()
    return [stack.clients[0].result(job_id) for job_id in job_ids]


def analyze(client):
    return client.request("POST", "analyze", json={"texts": [PLAIN]}).raise_for_status().json()


def test_the_defaults_are_safe():
    for password in ("POSTGRES_PASSWORD", "REDIS_PASSWORD"):
        with pytest.raises(KeyError):
            read_services(**{password: "secret"})
    services = read_services(POSTGRES_PASSWORD="secret", REDIS_PASSWORD="secret")
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert published == {"server": ["127.0.0.1:8377:8377"]}
    assert services["discord"]["restart"] == "on-failure:5"
    for name in ("discord", "slack"):
        assert services[name]["profiles"] == [name]
        assert "secret" not in str(services[name]) and "networks" not in services[name]


@pytest.mark.parametrize(("name", "token"), [("discord", "DISCORD"), ("slack", "SLACK_APP")])
def test_a_bot_asks_for_its_token(name, token, tmp_path):
    bot = read_services(POSTGRES_PASSWORD="secret", REDIS_PASSWORD="secret")[name]
    variables = {**bot["environment"], f"{token}_TOKEN": None}
    assert f"Set {token}_TOKEN" in command(tmp_path, *bot["command"], fails=True, **variables)


def test_health_checks_tell_working_from_broken(stack):
    def passes(url):
        arguments = [word.replace("http://127.0.0.1:8377", url) for word in HEALTH_CHECK[1:]]
        return not subprocess.run([sys.executable, *arguments], capture_output=True).returncode

    assert passes(stack.servers[0].url) and not passes(f"http://127.0.0.1:{free_port()}")
    assert not is_healthy({**stack.services["redis"], "environment": {"REDISCLI_AUTH": "wrong"}})


def test_a_key_works_everywhere_until_it_is_revoked(stack):
    first, second = stack.servers
    key = first.create_key()

    def statuses():
        return [Jobs(server, key).request("GET", "models").status_code for server in stack.servers]

    assert statuses() == [200, 200]
    command(second.home, "keys", "revoke", 2, **second.environment)
    assert statuses() == [401, 401]


def test_a_job_is_the_same_on_either_server(stack):
    first, second = stack.clients
    job_id = first.submit(posts=POSTS)
    assert second.result(job_id) == first.result(job_id)
    assert second.delete(job_id).status_code == 204
    assert first.get(job_id).status_code == 404


def test_an_activation_and_its_rollback_reach_the_other_server_and_both_workers(stack, tmp_path):
    first, second = stack.clients

    def assert_everywhere(version):
        for client in stack.clients:
            wait_for(lambda client=client: analyze(client)["model"]["version"] == version)
        assert [result["models"][1]["version"] for result in on_both_workers(stack)] == [
            version
        ] * 2

    assert_everywhere(old := analyze(first)["model"]["version"])
    with open(shutil.make_archive(tmp_path / "new", "zip", TINY), "rb") as upload:
        first.request("POST", "admin/models?name=general&force=true", content=upload)
    activation = first.request("POST", "admin/models/general/activate", json={"force": True})
    assert (new := activation.json()["version"]) != old
    assert_everywhere(new)
    second.request("POST", "admin/models/general/rollback").raise_for_status()
    assert_everywhere(old)


def test_a_case_corrects_both_servers_and_both_workers(stack):
    first, second = stack.clients

    def assert_everywhere(findings):
        for client in stack.clients:
            wait_for(lambda client=client: analyze(client)["results"][0]["findings"] == findings)
        assert [result["posts"][0]["findings"] for result in on_both_workers(stack)] == [
            findings
        ] * 2

    assert_everywhere(before := analyze(first)["results"][0]["findings"])
    case = {"text": PLAIN, "label": "none" if before else "leap"}
    [case_id] = second.request("POST", "admin/cases", json=case).json()["ids"]
    assert (after := analyze(second)["results"][0]["findings"]) != before
    assert_everywhere(after)
    first.request("DELETE", f"admin/cases/{case_id}").raise_for_status()
    assert_everywhere(before)


def test_the_doctor_finds_no_fault(stack):
    server = stack.servers[0]
    port = server.url.rpartition(":")[2]
    report = command(server.home, "doctor", "--port", port, "--require-key", **server.environment)
    assert "PostgreSQL answers" in report and "Redis answers" in report and server.url in report
