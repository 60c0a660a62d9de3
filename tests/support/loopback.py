"""Stand-ins for a language model server and for the model hub, on loopback."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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
    """Streams `tokens`. `refuse` may turn a request's body into an error's text."""

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.tokens = ["Hello", " there."]
        self.finish_reason = "stop"
        self.token_s = 0.0
        self.refuse = lambda _: None
        self.owner = "tests"
        self.on_request = lambda: None
        self.bodies = []
        self.hung_up = threading.Event()

    def answer(self, request):
        if request.command == "GET":
            model = {"id": "scripted", "owned_by": self.owner}
            request.reply(200, json.dumps({"data": [model]}).encode())
            return
        self.bodies.append(json.loads(request.rfile.read(int(request.headers["content-length"]))))
        self.on_request()
        if refusal := self.refuse(self.bodies[-1]):
            request.reply(400, refusal.encode())
            return
        request.reply(200)
        deltas = [one if isinstance(one, dict) else {"content": one} for one in self.tokens]
        choices = [*({"delta": delta} for delta in deltas), {"finish_reason": self.finish_reason}]
        try:
            for choice in choices:
                request.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
                time.sleep(self.token_s)
        except ConnectionError:
            self.hung_up.set()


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
