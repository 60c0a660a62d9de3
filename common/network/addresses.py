"""Finds this machine's names and addresses on the home network."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import psutil

from common.config.settings import LOOPBACK_HOSTS

# No public site can have a name or an address in these.
LOCAL_DOMAINS = ("local", "lan", "home", "home.arpa", "internal", "localhost")
_PRIVATE = (
    *("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12"),  # the likeliest for a home first
    *("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "198.18.0.0/15"),  # for tests
    *("100.64.0.0/10", "169.254.0.0/16", "fc00::/7", "127.0.0.0/8", "::1/128"),
)
PRIVATE_NETWORKS = tuple(map(ip_network, _PRIVATE))
_VIRTUAL = ("br-", "bridge", "docker", "lxc", "lxd", "podman", "tun", "utun", "veth", "virbr", "wg")

Address = IPv4Address | IPv6Address


def as_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_private(host: str) -> bool:
    if address := as_address(host):
        return any(address in network for network in PRIVATE_NETWORKS)
    return any(f".{host}".endswith(f".{domain}") for domain in LOCAL_DOMAINS)


def lan_addresses(host: str) -> list[str]:
    """The addresses that `gateway.host` stands for, less loopback, likeliest first."""
    if host in LOOPBACK_HOSTS:
        return []
    if not ip_address(host).is_unspecified:
        return [host]
    families = (socket.AF_INET, socket.AF_INET6) if ":" in host else (socket.AF_INET,)
    found = [
        (interface.startswith(_VIRTUAL), rank, one.address)
        for interface, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if one.family in families and not (address := ip_address(one.address)).is_loopback
        for rank, network in enumerate(PRIVATE_NETWORKS)
        if address in network
    ]
    return list(dict.fromkeys(address for *_, address in sorted(found)))


def own_names() -> list[str]:
    """This machine's local domain names. A bare one such as "dev" could be a public domain."""
    label = socket.gethostname().partition(".")[0].lower()
    if not re.fullmatch(r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?", label):
        return []
    return [f"{label}.{domain}" for domain in LOCAL_DOMAINS if domain != "localhost"]


def url_of(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
