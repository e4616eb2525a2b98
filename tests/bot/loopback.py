"""Small servers that run beside a test."""

import asyncio
import threading

import aiohttp
from aiohttp import web

# Only ever reached when a test is about to fail.
PATIENCE = 20


class LoopbackServer:
    """Serves `self.routes()` from a thread of its own."""

    tls = None

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        app = web.Application()
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        self.run(self._runner.setup())
        self.run(web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self.tls).start())
        scheme = "https" if self.tls else "http"
        self.url = f"{scheme}://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    def __exit__(self, *_):
        self.run(self._runner.cleanup())
        self.run(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(PATIENCE)


class Relay(LoopbackServer):
    """Passes requests on to the real server, unless a test holds them up or answers for it."""

    def __init__(self, target):
        self.target = target
        self.arrived, self.released = threading.Event(), threading.Event()
        self.reset()

    def reset(self):
        self.bodies, self.calls, self.script = [], [], None
        self.arrived.clear()
        self.released.set()

    def hold(self):
        self.arrived.clear()
        self.released.clear()

    def answer_with(self, findings=(), **result):
        model = {"name": "general", "version": "1", "device": "cpu"}
        body = {"model": model, "results": [{"findings": list(findings), **result}]}
        self.script = lambda _: web.json_response(body)

    def routes(self):
        return [web.route("*", "/{path:.*}", self._relay)]

    async def _relay(self, request):
        body = await request.json() if request.can_read_body else None
        if body:
            self.bodies.append(body)
        self.calls.append((request.method, request.path))
        self.arrived.set()
        await asyncio.to_thread(self.released.wait, PATIENCE)
        if self.script and (scripted := self.script(request)) is not None:
            return scripted
        async with aiohttp.request(request.method, self.target + request.path, json=body) as answer:
            content = await answer.read()
            return web.Response(
                body=content, status=answer.status, content_type=answer.content_type
            )
