"""A minimal client for Streamlit's websocket protocol and upload endpoint."""

import asyncio
import time
from contextlib import asynccontextmanager

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

TIMEOUT_SECONDS = 60  # for each response


@asynccontextmanager
async def connect_client(address):
    url = address.replace("http", "ws", 1) + "/_stcore/stream"
    async with connect(url, subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        yield WebSocketClient(address, socket)


class WebSocketClient:
    def __init__(self, address, socket):
        self.address, self.socket = address, socket
        self.page, self.page_hashes, self.session_id = "Playground", {}, None
        self.elements = []  # (kind, element), from the last run

    def get_elements(self, kind):
        return [element for element_kind, element in self.elements if element_kind == kind]

    def get_errors(self):
        alerts = [alert.body for alert in self.get_elements("alert") if alert.format == Alert.ERROR]
        return alerts + [f"{error.type}: {error.message}" for error in self.get_elements("exception")]

    async def rerun_script(self, values=None):
        """Set widgets, by their keys, and return the seconds until the script's last message."""
        request = BackMsg(rerun_script={"page_script_hash": self.page_hashes.get(self.page, "")})
        for key, value in (values or {}).items():
            request.rerun_script.widget_states.widgets.add(
                id=self._find_widget_id(key), **_to_widget_state(value)
            )
        start, self.elements = time.perf_counter(), []
        status = await self._send_request(request, "script_finished")
        while status == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            status = await self._read_until("script_finished")
        return time.perf_counter() - start

    async def upload_file(self, key, name, content):
        start = time.perf_counter()
        request = BackMsg(
            file_urls_request={"request_id": "1", "file_names": [name], "session_id": self.session_id}
        )
        urls = (await self._send_request(request, "file_urls_response")).file_urls[0]
        await asyncio.to_thread(self._put_file, urls.upload_url, name, content)
        file = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        await self.rerun_script({key: {"uploaded_file_info": [file]}})
        return time.perf_counter() - start

    def _put_file(self, path, name, content):
        with requests.Session() as http:
            http.trust_env = False  # no proxy
            token = http.get(f"{self.address}/_stcore/health", timeout=TIMEOUT_SECONDS).cookies[
                "_streamlit_xsrf"
            ]
            http.put(
                self.address + path,
                files={"file": (name, content)},
                headers={"X-Xsrftoken": token},
                timeout=TIMEOUT_SECONDS,
            ).raise_for_status()

    def _find_widget_id(self, key):
        for _, element in self.elements:
            if getattr(element, "id", "").endswith(f"-{key}"):
                return element.id
        raise LookupError(f"{self.page} has no control with the key {key!r}")

    async def _send_request(self, request, response_kind):
        await self.socket.send(request.SerializeToString())
        return await self._read_until(response_kind)

    async def _read_until(self, expected_kind):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv())
                kind = message.WhichOneof("type")
                if kind == expected_kind:
                    return getattr(message, kind)
                if kind == "new_session":
                    self.session_id = message.new_session.initialize.session_id
                elif kind == "navigation":
                    self.page_hashes = {p.page_name: p.page_script_hash for p in message.navigation.app_pages}
                elif element := message.delta.new_element.WhichOneof("type"):
                    self.elements.append((element, getattr(message.delta.new_element, element)))


def _to_widget_state(value):
    if isinstance(value, list):
        return {"string_array_value": {"data": value}}
    return {
        {str: "string_value", float: "double_value", dict: "file_uploader_state_value"}[type(value)]: value
    }
