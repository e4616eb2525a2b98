"""What a running bot takes too long, or too rare a fault, to show."""

import asyncio
import subprocess
import sys

import pytest

from fallax_bot.errors import RefusalError
from fallax_bot.limits import Allowance, Memory


async def skip_ahead(seconds):
    loop = asyncio.get_running_loop()
    clock = loop.time
    loop.time = lambda: clock() + seconds
    await asyncio.sleep(0.001)


def test_memory_forgets_what_is_old_and_what_overflows():
    async def scenario():
        memory = Memory(seconds=1_800, capacity=2)
        for key in "abc":
            memory.put(key, key.upper())
        await skip_ahead(1_000)
        assert [memory.get(key) for key in "abc"] == [None, "B", "C"]
        await skip_ahead(800)
        assert [memory.get(key) for key in "abc"] == [None] * 3

    asyncio.run(scenario())


def test_an_allowance_comes_back_after_a_minute():
    async def scenario():
        allowance = Allowance(per_minute=1)
        for _ in range(2):
            with allowance.turn("user"):
                pass
            with pytest.raises(RefusalError, match="limit"), allowance.turn("user"):
                pass
            await skip_ahead(60)

    asyncio.run(scenario())


def test_what_the_libraries_log_loses_its_tokens_and_payloads():
    script = """
import logging
from fallax_bot.logs import start_logging
start_logging(["xapp-secret"])
log = logging.getLogger("slack_sdk")
log.info("a whole payload")
log.error("Failed: url='wss://example.com/link/?ticket=secret' token=xapp-secret")
"""
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    [line] = log.splitlines()
    assert line.endswith("ERROR Failed: url='wss://example.com/...' token=[hidden]")
