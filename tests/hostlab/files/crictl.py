#!/usr/bin/python3
"""A STAND-IN for crictl, which neither Debian nor conda-forge has. It makes real CRI v1 calls.

It has only the commands and flags below, and refuses the rest.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections import defaultdict
from typing import Any

import grpc  # type: ignore[import-untyped]

READY = 0


def varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[position]
        value |= (byte & 127) << shift
        position, shift = position + 1, shift + 7
        if byte < 128:
            return value, position


def decode(data: bytes) -> dict[int, list[Any]]:
    """A protobuf message's values by field number. The messages read here have only varints and byte strings."""
    fields = defaultdict(list)
    position = 0
    while position < len(data):
        tag, position = varint(data, position)
        number, position = varint(data, position)
        value: Any = number
        if tag & 7 == 2:
            value, position = data[position : position + number], position + number
        fields[tag >> 3].append(value)
    return fields


def field(number: int, value: bytes) -> bytes:
    size, length = len(value), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + value


def call(options: argparse.Namespace, method: str, request: bytes, grace: int = 0) -> dict[int, list[Any]]:
    endpoint = options.runtime_endpoint
    target = endpoint if "://" in endpoint else f"unix://{endpoint}"
    with grpc.insecure_channel(target, options=[("grpc.default_authority", "localhost")]) as channel:
        send = channel.unary_unary(f"/runtime.v1.RuntimeService/{method}")
        return decode(send(request, timeout=options.timeout + grace))


def list_pods(options: argparse.Namespace) -> None:
    # The runtime filters by state and label. Name and namespace are unanchored patterns, matched here.
    selector = b"".join(field(3, field(1, key) + field(2, value)) for key, value in dict(options.label).items())
    if options.state:
        selector += field(2, b"" if options.state == "ready" else b"\x08\x01")
    pods = [decode(pod) for pod in call(options, "ListPodSandbox", field(1, selector))[1]]
    if not options.quiet:
        print("POD ID\tSTATE\tNAME\tNAMESPACE")
    for pod in sorted(pods, key=lambda pod: pod[4], reverse=True):
        metadata = decode(pod[2][0])
        identifier, name, namespace = pod[1][0].decode(), metadata[1][0].decode(), metadata[3][0].decode()
        if re.search(options.name, name) and re.search(options.namespace, namespace):
            state = "Ready" if pod.get(3, [READY]) == [READY] else "NotReady"
            print(identifier if options.quiet else f"{identifier[:13]}\t{state}\t{name}\t{namespace}")


def list_containers(options: argparse.Namespace) -> None:
    running = field(2, b"\x08\x01")
    for container in call(options, "ListContainers", field(1, running + field(3, options.pod.encode())))[1]:
        print(decode(container)[1][0].decode())


def stop_containers(options: argparse.Namespace) -> None:
    for identifier in options.ids:
        call(options, "StopContainer", field(1, identifier.encode()) + bytes([2 << 3, options.grace]), options.grace)
        print(identifier)


def stop_pods(options: argparse.Namespace) -> None:
    for identifier in options.ids:
        stop_pod(options, identifier)


def stop_pod(options: argparse.Namespace, identifier: str) -> None:
    call(options, "StopPodSandbox", field(1, identifier.encode()))
    print(f"Stopped sandbox {identifier}")


def remove_pods(options: argparse.Namespace) -> None:
    for identifier in options.ids:
        # Asking first is what makes a pod that is already gone an error.
        status = decode(call(options, "PodSandboxStatus", field(1, identifier.encode()))[1][0])
        if status.get(3, [READY]) == [READY]:
            if not options.force:
                sys.exit(f"crictl stand-in: {identifier} has to be stopped before it is removed")
            stop_pod(options, identifier)
        call(options, "RemovePodSandbox", field(1, identifier.encode()))
        print(f"Removed sandbox {identifier}")


def duration(text: str) -> float:
    """Seconds. As in Go, the unit is not optional."""
    match = re.fullmatch(r"([\d.]+)(ms|s|m|h)", text)
    if not match:
        raise ValueError(text)
    return float(match[1]) * {"ms": 0.001, "s": 1, "m": 60, "h": 3600}[match[2]]


def label(text: str) -> tuple[bytes, bytes]:
    key, value = text.encode().split(b"=")
    return key, value


def configured(key: str, default: str) -> str:
    try:
        with open("/etc/crictl.yaml") as config:
            match = re.search(rf"^{key}:\s*[\"']?([^\s\"']+)", config.read(), re.MULTILINE)
    except FileNotFoundError:
        return default
    return match[1] if match else default


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="crictl", description=__doc__, allow_abbrev=False)
    endpoint = configured("runtime-endpoint", "unix:///run/containerd/containerd.sock")
    top.add_argument("-r", "--runtime-endpoint", default=os.environ.get("CONTAINER_RUNTIME_ENDPOINT", endpoint))
    top.add_argument("-t", "--timeout", type=duration, default=configured("timeout", "2") + "s")
    commands = top.add_subparsers(required=True)

    pods = commands.add_parser("pods", allow_abbrev=False)
    pods.add_argument("--name", default="")
    pods.add_argument("--namespace", default="")
    pods.add_argument("--label", type=label, action="append", default=[])
    pods.add_argument("-s", "--state", type=str.lower, choices=["ready", "notready"])
    pods.add_argument("-q", "--quiet", action="store_true")
    pods.set_defaults(action=list_pods)

    ps = commands.add_parser("ps", allow_abbrev=False)
    ps.add_argument("-p", "--pod", required=True)
    ps.add_argument("-q", "--quiet", action="store_true", required=True)
    ps.set_defaults(action=list_containers)

    stop = commands.add_parser("stop", allow_abbrev=False)
    stop.add_argument("-t", "--timeout", dest="grace", type=int, choices=range(128), default=0)
    stop.add_argument("ids", nargs="+")
    stop.set_defaults(action=stop_containers)

    stopp = commands.add_parser("stopp", allow_abbrev=False)
    stopp.add_argument("ids", nargs="+")
    stopp.set_defaults(action=stop_pods)

    rmp = commands.add_parser("rmp", allow_abbrev=False)
    rmp.add_argument("-f", "--force", action="store_true")
    rmp.add_argument("ids", nargs="+")
    rmp.set_defaults(action=remove_pods)

    commands.add_parser("completion").set_defaults(action=lambda options: None)
    return top


if __name__ == "__main__":
    arguments = parser().parse_args()
    try:
        arguments.action(arguments)
    except grpc.RpcError as error:
        sys.exit(f"crictl stand-in: code = {error.code().name.title().replace('_', '')} desc = {error.details()}")
