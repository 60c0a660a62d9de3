"""The harness's stack in a temporary home on free ports, with any service swapped for a script."""

import os
import shlex
import ssl
import sys
from contextlib import contextmanager

import httpx

from common.storage.home import Home
from harness import stack
from tests.support.cli import call_cli
from tests.support.loopback import Server

# The Makefile fetches these. They are small, and the same on every machine.
LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL_STT = "openai/whisper-tiny"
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
SCRIPTED = ("vad", "stt", "tts_piper", "watchdog")


class Outside(Server):
    """Stands where the hub and any proxy would be, so that an attempt to go out is seen."""

    def answer(self, request):
        request.reply(503)


class Stack(stack.Stack):
    def __init__(self, root, **env):
        self.outside = Outside()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("INGLENOOK_")}
        exits = dict.fromkeys(("HF_ENDPOINT", "http_proxy", "https_proxy"), self.outside.url)
        exits["no_proxy"] = ""
        super().__init__(Home.at(root, Home.from_env().models), inherited | exits | env)
        self.home.config_file.write_text(CONFIG)

    def __exit__(self, *_):
        with self.outside:
            super().__exit__()

    def configure(self, lines):
        self.home.config_file.write_text(f"{PORTS}\n{lines}")

    def swap(self, service, module):
        """The line of config by which `module` runs in place of the service."""
        program = self.home.config_file.with_name(f"{service}-python")
        python = shlex.quote(sys.executable)
        # Any other call only asks whether this Python works, which takes as long as a start.
        program.write_text(f'#!/bin/sh\nif [ "$1" = -m ]; then exec {python} -m {module}; fi\n')
        program.chmod(0o700)
        return f'{service}.python = "{program.name}"\n'

    def scripted(self, *services):
        """The lines of config by which these services are the ones in `scripted/`."""
        return "".join(self.swap(name, f"tests.support.scripted.{name}") for name in services)

    def script(self, llm, lines=""):
        """Configures a home with no speech models, whose language model is `llm`."""
        self.llm = llm
        usual = f'voice.chain = ["piper"]\nllm.url = "{llm.url}"\n'
        self.configure(usual + self.scripted(*SCRIPTED) + lines)
        return self

    @contextmanager
    def setting(self, service, line):
        """Restarts `service` with one more line of config, and again without it."""
        before = self.home.config_file.read_text()
        try:
            self.home.config_file.write_text(f"{line}\n{before}")
            self.ctl("restart", service)
            yield
        finally:
            self.home.config_file.write_text(before)
            self.ctl("restart", service)

    def run(self, *arguments, typed="", **env):
        """In this process, which has its imports already."""
        return call_cli(arguments, self.env | env, typed)

    def spawn(self, *arguments, **options):
        """In a process of its own, where that is the point."""
        return super().run(*arguments, **options)

    def refusal(self, *arguments, **env):
        """The one message of a command that must fail."""
        done = self.run(*arguments, **env)
        assert done.returncode != 0
        assert "Traceback" not in done.stderr
        return done.stderr.splitlines()[-1]

    def open_to_the_house(self):
        """It also signs the owner out, and ends any lock-out."""
        self.run("password", typed=f"{PASSWORD}\n").check_returncode()
        return self.find_addresses()

    def find_addresses(self):
        """Free ports are picked anew at each `up`."""
        (way,) = self.json("link")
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
        return stack.new_token(self.home, "test")

    def services(self):
        return self.json("status")[0]["services"]
