"""Publish to an MQTT broker, and take announcements from it."""

import json
import logging
import threading
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from marksight.errors import MarksightError
from marksight.watch import addresses
from marksight.watch.trouble import LONGEST_WAIT, Trouble

logger = logging.getLogger(__name__)

PORTS = {"mqtt": 1883, "mqtts": 8883}
PREFIX = "marksight"
TOPICS = {"pass": "events", "alert": "alerts"}
KEEPALIVE = 30  # seconds
CONNECTING, ACKNOWLEDGING = 2.0, 10.0  # seconds that each is waited for


class Mqtt:
    """The URL's path is the topics' prefix. PREFIX/status says `online` or `offline`."""

    name = "mqtt"

    def __init__(self, url: str, announced: Callable[[bytes], None]) -> None:
        parts = addresses.split(url, PORTS, "MQTT")
        self.place, self._announced = f"MQTT at {addresses.shown(url)}", announced
        self._prefix = unquote(parts.path).strip("/") or PREFIX
        if parts.fragment or url.endswith("#") or set(self._prefix) & set("+#\0"):
            raise MarksightError("MQTT: the topic prefix cannot hold + or #")
        self._connected, self._trouble = threading.Event(), Trouble(self.place)
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if login := addresses.credentials(parts):
            client.username_pw_set(*login)
        if parts.scheme == "mqtts":
            client.tls_set()
        client.will_set(f"{self._prefix}/status", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, int(LONGEST_WAIT))
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_disconnect = lambda *_: self._connected.clear()
        client.on_connect_fail = lambda *_: self._failed("the broker cannot be reached")
        client.connect_async(parts.hostname or "", parts.port or PORTS[parts.scheme], KEEPALIVE)
        client.loop_start()

    def send(self, message: Mapping[str, Any]) -> None:
        if not self._connected.wait(CONNECTING):
            raise MarksightError("not connected")
        topic = f"{self._prefix}/{TOPICS[message['type']]}"
        if not self._publish(topic, json.dumps(message), ACKNOWLEDGING):
            raise MarksightError("the broker did not acknowledge a message")

    def close(self) -> None:
        if self._connected.is_set():
            self._publish(f"{self._prefix}/status", "offline", CONNECTING, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _publish(self, topic: str, payload: str, wait: float, retain: bool = False) -> bool:
        try:
            receipt = self._client.publish(topic, payload, qos=1, retain=retain)
            receipt.wait_for_publish(wait)
            return receipt.is_published()
        except (RuntimeError, ValueError):  # the connection broke just now
            return False

    def _failed(self, fault: str) -> None:
        self._trouble.failed(fault)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, code: Any, _more: Any) -> None:
        if code.is_failure:
            return self._failed(f"the broker refused: {str(code).lower()}")
        client.subscribe(f"{self._prefix}/announce", qos=1)
        client.publish(f"{self._prefix}/status", "online", qos=1, retain=True)
        self._trouble.over()
        return self._connected.set()

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        try:
            self._announced(bytes(message.payload))
        except MarksightError as error:
            logger.warning("%s: an announcement was ignored: %s", self.place, error)
