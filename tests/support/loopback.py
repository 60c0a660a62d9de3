"""Stand-ins for a language model server, the model hub and the outside services, on loopback."""

import hashlib
import json
import random
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        self.server.answer(self)

    do_CONNECT = do_HEAD = do_POST = do_GET

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class LlmServer(Server):
    """Streams each of `rounds`, and then `tokens`. `refuse` may turn a body into an error.

    A function among the tokens is called there, and so can hold the rest back.
    """

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.tokens = ["Hello", " there."]
        self.rounds = []
        self.props = {}
        self.finish_reason = "stop"
        self.token_s = 0.0
        self.refuse = lambda _: None
        self.refusal_status = 400
        self.owner = "tests"
        self.models = ["scripted"]
        self.on_request = lambda: None
        self.bodies = []
        self.hung_up = threading.Event()

    def answer(self, request):
        if request.command == "GET":
            listed = [{"id": name, "owned_by": self.owner} for name in self.models]
            body = self.props if request.path == "/props" else {"data": listed}
            request.reply(200, json.dumps(body).encode())
            return
        self.bodies.append(json.loads(request.rfile.read(int(request.headers["content-length"]))))
        self.on_request()
        if refusal := self.refuse(self.bodies[-1]):
            request.reply(self.refusal_status, refusal.encode())
            return
        request.reply(200)
        tokens = self.rounds.pop(0) if self.rounds else self.tokens
        try:
            for token in tokens:
                if callable(token):
                    token()
                else:
                    delta = token if isinstance(token, dict) else {"content": token}
                    self._send(request, {"delta": delta})
            self._send(request, {"finish_reason": self.finish_reason})
        except ConnectionError:
            self.hung_up.set()

    def _send(self, request, choice):
        event = json.dumps({"choices": [choice]}, ensure_ascii=False)
        request.wfile.write(f"data: {event}\n\n".encode())
        time.sleep(self.token_s)


def conversation(body):
    """The words of a request after its system prompt, less the time that a question may carry."""
    return [message["content"].partition("\n\nSent on ")[0] for message in body["messages"][1:]]


def tool_call(name, arguments, index=0):
    """Its deltas, as llama.cpp streams them."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    head = {"index": index, "id": f"id{index}", "type": "function", "function": {"name": name}}
    parts = ({"index": index, "function": {"arguments": character}} for character in text)
    return [{"tool_calls": [part]} for part in (head, *parts)]


class OnlineServer(Server):
    """Open-Meteo's two services, and SearXNG. Today is Monday 1 March 2027, and Tuesday is wet."""

    def __init__(self):
        super().__init__()
        self.asked = []  # (path, query)
        self.fault = None  # a function of the request, in place of the answer
        self.hits = [{"title": "Koalas", "url": "x", "content": "They sleep for 20 hours."}]
        self.places = [
            _place("Portland", "Oregon", "US", 45.5),
            _place("Portland", "Maine", "US", 43.7),
            _place("Parisville", "Quebec", "CA", 46.5),
            _place("Paris", "Île-de-France", "FR", 48.9),
            _place("Leeds", "England", "GB", 53.8),
        ]
        days = [f"2027-03-{day:02}" for day in range(1, 17)]
        hours = [f"{day}T{hour:02}:00" for day in days for hour in range(24)]
        self.forecast = {
            "current": {
                "time": "2027-03-01T18:00",
                **{"temperature_2m": -3.6, "apparent_temperature": -4, "weather_code": 3},
                **{"wind_speed_10m": 12.2, "relative_humidity_2m": 71},
            },
            "daily": {
                "time": days,
                "weather_code": [2, 63, *[0] * 14],
                "temperature_2m_max": [70 + day for day in range(16)],
                "temperature_2m_min": [50 + day for day in range(16)],
                "precipitation_probability_max": [0, 90, *[None] * 14],
                "sunset": [f"{day}T17:05" for day in days],
            },
            "hourly": {"time": hours, "temperature_2m": [at % 24 for at in range(len(hours))]},
        }

    def answer(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        self.asked.append((url.path, query))
        if self.fault:
            self.fault(request)
            return
        body = {"/search": {"results": self.hits}, "/v1/forecast": self.forecast}.get(url.path)
        if url.path == "/v1/search":
            name = query["name"].lower()
            found = [place for place in self.places if place["name"].lower().startswith(name)]
            body = {"results": found} if found else {"generationtime_ms": 0.5}
        request.reply(200, json.dumps(body).encode())


def _place(name, admin1, code, latitude):
    country = {"US": "United States", "CA": "Canada", "FR": "France", "GB": "United Kingdom"}[code]
    where = {"latitude": latitude, "longitude": 0, "country": country, "country_code": code}
    return {"name": name, "admin1": admin1, **where}


class HubServer(Server):
    """Serves `files`, by repository and name, and refuses the rest."""

    def __init__(self):
        super().__init__()
        self.files = {}
        self.spoil = lambda body: body

    def answer(self, request):
        if repo := request.path.partition("/api/models/")[2]:
            siblings = [{"rfilename": name} for owner, name in self.files if owner == repo]
            request.reply(200 if siblings else 404, json.dumps({"siblings": siblings}).encode())
            return
        content = self.files.get(tuple(request.path[1:].split("/resolve/main/")))
        if content is None:
            request.reply(403)
            return
        start = int(request.headers.get("range", "0").strip("bytes=-"))
        headers = {
            "Content-Length": str(len(content) - start),
            "ETag": hashlib.sha256(content).hexdigest(),
        }
        body = b"" if request.command == "HEAD" else self.spoil(content[start:])
        request.reply(206 if start else 200, body, headers)


def free_port():
    """From below the range that the system hands out, where another test could be given it."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
