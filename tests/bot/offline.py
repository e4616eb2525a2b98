"""`fallax bot`, pointed at a stand-in and unable to reach anything but the given loopback ports.

Usage: python offline.py STAND_IN_URL PORT,PORT PLATFORM [OPTIONS]
"""

import sys

from fallax.cli import main

stand_in, ports, platform, *options = sys.argv[1:]
allowed = {("127.0.0.1", int(port)) for port in ports.split(",")}


def confine(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        address = arguments[:2]
    else:
        return
    if address not in allowed:
        print(f"BLOCKED {address}", file=sys.stderr, flush=True)
        raise PermissionError(f"{address} is not a stand-in")


sys.addaudithook(confine)

if platform == "discord":
    import discord
    import yarl

    discord.http.Route.BASE = f"{stand_in}/api"
    gateway = yarl.URL(f"{stand_in}/gateway").with_scheme("ws")
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = gateway
    assert discord.http.Route("GET", "/").url.startswith(stand_in)
else:
    from slack_bolt.async_app import AsyncApp
    from slack_sdk.web.async_client import AsyncWebClient

    AsyncWebClient.BASE_URL = f"{stand_in}/api/"
    assert AsyncApp(token="unused").client.base_url.startswith(stand_in)

main(["bot", platform, *options], "fallax")
