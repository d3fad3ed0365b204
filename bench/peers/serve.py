"""Answers a PythonPeer, whose socket is the standard input. Usage: serve.py PEER

The module PEER_search has a VERSION, and `settings(problem)` gives its ways to search by name.
"""

import importlib
import os
import socket
import sys
from typing import BinaryIO, cast


def serve(name: str, channel: BinaryIO) -> None:
    def reply(line: object, data: bytes = b"") -> None:
        channel.write(f"{line}\n".encode() + data)
        channel.flush()

    try:
        from peer_problem import fastest, read_problem

        peer = importlib.import_module(f"{name}_search")
    except ModuleNotFoundError as error:
        reply(f"\n{error}")
        return
    reply(peer.VERSION)

    while line := channel.readline().decode().strip():
        request, _, argument = line.partition(" ")
        if request == "pose":
            settings = peer.settings(read_problem(argument, channel))
        elif request == "choose":
            chosen = argument or fastest(settings)
            search = settings[chosen]()
            reply(chosen)
        elif request == "search":
            reply(search.run())
        else:
            pairs = search.pairs()
            reply(len(pairs), pairs.astype("int32").tobytes())


if __name__ == "__main__":
    # Before any library starts its threads.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    serve(sys.argv[1], cast(BinaryIO, socket.socket(fileno=0).makefile("rwb")))
