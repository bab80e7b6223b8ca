"""POST each message as JSON."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from marksight.watch import addresses, web


class Webhook:
    name = "webhook"

    def __init__(self, url: str) -> None:
        self._client = web.Client(addresses.split(url, ("http", "https"), "the webhook"))
        self.place = f"the webhook at {addresses.shown(url)}"

    def send(self, message: Mapping[str, Any]) -> None:
        key = f"{quote(message['id'], safe='')}-{message.get('revision', 0)}"
        self._client.post(message, {"Idempotency-Key": key})

    def close(self) -> None:
        self._client.close()
