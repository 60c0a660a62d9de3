"""Joins two network namespaces, so that traffic can be delayed, cut and recorded."""

import asyncio
import fcntl
import os
import struct
import subprocess
import threading

NEAR, FAR = "192.0.2.1", "192.0.2.2"
_TUNSETIFF, _TUN_WITH_NO_HEADER = 0x400454CA, 0x1001


class VirtualNetwork:
    """TUN devices between this namespace and `far`. Some kernels lack netem, so it uses none."""

    def __init__(self, far: str) -> None:
        self.delay_s = 0.0  # each way
        self.is_cut = False
        self.packets: list[bytes] = []
        ends = _open_tun("near"), _open_tun("far")
        ip("link", "set", "far", "netns", far)
        for place, name, address in (((), "near", NEAR), (("-n", far), "far", FAR)):
            ip(*place, "address", "add", f"{address}/24", "dev", name)
            for device in (name, "lo"):
                ip(*place, "link", "set", device, "up")
        self._loop = asyncio.new_event_loop()
        for source, sink in (ends, ends[::-1]):
            self._loop.add_reader(source, self._carry, source, sink)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def _carry(self, source: int, sink: int) -> None:
        packet = os.read(source, 65536)
        if not self.is_cut:
            self.packets.append(packet)
            self._loop.call_later(self.delay_s, os.write, sink, packet)


def ip(*arguments: str) -> None:
    subprocess.run(["ip", *arguments], check=True)


def _open_tun(name: str) -> int:
    end = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(end, _TUNSETIFF, struct.pack("16sH", name.encode(), _TUN_WITH_NO_HEADER))
    return end
