"""The real services under the real supervisord, in a temporary home and on a free port."""

import json
import os
import shlex
import ssl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from common.home import Home
from common.record import Record, is_alive
from inglenook import Client
from tests.support.loopback import Server

# The Makefile fetches this one. It is small, and the same on every machine.
LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
ZONE = "Pacific/Auckland"
# The second loopback address stands for the house's network, once a password opens it.
HOUSE = "127.0.0.2"
PORTS = f'gateway.host = "{HOUSE}"\ngateway.http_port = 0\ngateway.https_port = 0'
CONFIG = f"""
{PORTS}
home.zone = "{ZONE}"
llm.model = "{LLM}"
"""
PASSWORD = "correct horse é"
COMMAND = [sys.executable, "-m", "inglenook"]


class Outside(Server):
    """Stands where the hub and any proxy would be, so that an attempt to go out is seen."""

    def answer(self, request):
        request.reply(503)


class Stack:
    def __init__(self, root, **env):
        self.home = Home.at(root, Home.from_env().models)
        self.home.config_file.write_text(CONFIG)
        self.outside = Outside()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("INGLENOOK_")}
        exits = dict.fromkeys(("HF_ENDPOINT", "http_proxy", "https_proxy"), self.outside.url)
        self.env = inherited | exits | self.home.as_env() | env

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.outside:
            self.run("down")

    def configure(self, lines):
        self.home.config_file.write_text(f"{PORTS}\n{lines}")

    @contextmanager
    def setting(self, service, line):
        """Restarts `service` with one more line of config, and again without it."""
        before = self.home.config_file.read_text()
        try:
            self.home.config_file.write_text(f"{before}\n{line}")
            self.run("ctl", "restart", service)
            yield
        finally:
            self.home.config_file.write_text(before)
            self.run("ctl", "restart", service)

    def swap_brain(self, module):
        """With `brain.python = "brain-python"`, that module then runs in place of the brain."""
        program = self.home.config_file.with_name("brain-python")
        swap = f'[ "$2" = services.brain ] && set -- -m {module}'
        program.write_text(f'#!/bin/sh\n{swap}\nexec {shlex.quote(sys.executable)} "$@"\n')
        program.chmod(0o700)
        self.env["PYTHONPATH"] = str(Path(__file__).parents[2])

    def record(self, service):
        return Record.read(self.home, service)

    def process(self, service):
        return self.record(service).process()

    def run(self, *arguments, typed="", **env):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env | env, input=typed, capture_output=True, text=True
        )

    def json(self, *arguments):
        """The JSON lines of a command that must succeed."""
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def refusal(self, *arguments, **env):
        """The one message of a command that must fail."""
        done = self.run(*arguments, **env)
        assert done.returncode != 0
        assert "Traceback" not in done.stderr
        return done.stderr.splitlines()[-1]

    def up(self):
        (started,) = self.json("up", "--detach")
        self.url, self.sign_in = started["url"], started["sign_in"]
        self.token = self.new_token()
        return self

    def open_to_the_house(self):
        """It also signs the owner out, and ends any lock-out."""
        done = self.run("password", "--json", typed=f"{PASSWORD}\n")
        way = json.loads(done.stdout)
        (self.set_up_url,), self.https_url = way["tablet_urls"], way["https_url"]
        self.authority = self.home.data / "certificates" / "authority.crt"
        return self

    def https(self, **options):
        """A client elsewhere in the house, which trusts only the household's authority."""
        return httpx.Client(
            base_url=self.https_url,
            verify=self.trust(),
            headers={"Content-Type": "application/json"},
            trust_env=False,
            timeout=120,
            **options,
        )

    def trust(self):
        context = ssl.create_default_context(cafile=self.authority)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    def new_token(self):
        return self.json("token", "test")[0]["token"]

    def client(self, **options):
        return Client(self.url, self.token, **options)

    def services(self):
        return self.json("status")[0]["services"]

    def processes(self):
        """Every live process that was started for this home."""
        mine = self.env["INGLENOOK_HOME"]
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("INGLENOOK_HOME") == mine and is_alive(process)
        ]
