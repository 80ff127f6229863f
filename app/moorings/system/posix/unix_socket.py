"""The caller's end of the host's socket. `moorings stdio` loads this, so it imports little."""

import _socket  # `socket` itself takes several milliseconds to import
import select
import sys

assert sys.platform != "win32"

_CONNECT_SECONDS = 1.0  # the queue of a stopped host fills up


class UnixSocket:
    def __init__(self, address: str, peer_option: tuple[int, int]) -> None:
        self._peer_option = peer_option
        self._socket = _socket.socket(_socket.AF_UNIX)
        try:
            self._socket.settimeout(_CONNECT_SECONDS)
            self._socket.connect(address)
            self._socket.settimeout(None)
        except OSError:
            self.close()
            raise

    def sendall(self, data: bytes) -> None:
        self._socket.sendall(data)

    def recv(self, size: int, seconds: float) -> bytes | None:
        waiting = select.poll()
        waiting.register(self._socket, select.POLLIN)
        return self._socket.recv(size) if waiting.poll(seconds * 1000) else None

    def server_pid(self) -> int | None:
        try:
            found = self._socket.getsockopt(*self._peer_option, 4)
        except OSError:
            return None
        return int.from_bytes(found, sys.byteorder) or None

    def interrupt(self) -> None:
        try:
            self._socket.shutdown(_socket.SHUT_RDWR)
        except OSError:  # the host has closed it already
            return

    def close(self) -> None:
        self._socket.close()
