"""A server on loopback that stands in for data.gov.in, Agmarknet, Open-Meteo and a report's recipient."""

import json
import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.service.played_agmarknet import PlayedAgmarknet
from tests.service.played_data_gov import KEY, PlayedDataGov

HANG = "hang"  # say nothing until the client gives up
DROP = "drop"  # close the connection without a reply
CUT = "cut"  # send half of the reply


@dataclass
class Request:
    service: str
    path: str
    query: dict
    body: dict | None
    user_agent: str


class Loopback:
    def __init__(self):
        self.data_gov = PlayedDataGov()
        self.agmarknet = PlayedAgmarknet()
        self.weather_until = date.max  # the newest days are null
        self.requests = []
        # By service: what the next requests get. A (status, body), HANG, DROP, CUT, or None for the true answer.
        self.script = defaultdict(deque)
        self.down = {}  # by service: what every request gets
        self._stopping = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.port = self._server.server_port

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self):
        """The settings that send every client here, without pauses."""
        urls = {
            f"KALBHAV_{name.upper()}_URL": f"http://127.0.0.1:{self.port}/{name}"
            for name in ("data_gov", "agmarknet", "weather")
        }
        return urls | {"KALBHAV_DATA_GOV_KEY": KEY, "KALBHAV_PAUSE_FACTOR": "0", "no_proxy": "127.0.0.1"}

    def calls(self, service):
        return [request for request in self.requests if request.service == service]

    def _answer(self, request):
        if request.user_agent.lower().startswith("python"):
            return (502, "Bad Gateway") if request.service == "data_gov" else (403, "Forbidden")
        if request.service == "weather":
            return self._weather(request.query)
        if request.service == "report":
            return 200, {}
        return getattr(self, request.service).answer(request)

    def _weather(self, query):
        first, last = date.fromisoformat(query["start_date"]), date.fromisoformat(query["end_date"])
        if last < first or query["timezone"] != "Asia/Kolkata":
            return 400, {"error": True, "reason": "Invalid date range or timezone"}
        days = [first + timedelta(days=step) for step in range((last - first).days + 1)]
        values = [weather_value(float(query["latitude"]), day) if day <= self.weather_until else None for day in days]
        daily = dict.fromkeys(query["daily"].split(","), values)
        return 200, {"daily_units": dict.fromkeys(daily, ""), "daily": {"time": list(map(str, days)), **daily}}

    def _handler(self):
        loopback = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                service, _, path = url.path[1:].partition("/")
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                query, body = dict(parse_qsl(url.query)), json.loads(sent) if sent else None
                request = Request(service, path, query, body, self.headers.get("User-Agent", ""))
                loopback.requests.append(request)
                script = loopback.script[service]
                fault = loopback.down.get(service) or (script.popleft() if script else None)
                if fault == HANG:
                    loopback._stopping.wait()
                if fault in (HANG, DROP):
                    return
                status, reply = loopback._answer(request) if fault in (None, CUT) else fault
                content = (reply if isinstance(reply, str) else json.dumps(reply).replace("/", "\\/")).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content[: len(content) // 2] if fault == CUT else content)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        return Handler


def weather_value(latitude, day):
    return round(latitude + day.day / 10, 1)
