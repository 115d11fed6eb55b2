"""TCP proxies that lose answers. Each connection has a thread for each direction."""

import socket
import threading
from contextlib import suppress

from tests.servers import HOST

COMMITTED = b"C\0\0\0\x0bCOMMIT\0"  # PostgreSQL's CommandComplete


class Proxy:
    """Answers wait while `open` is clear."""

    def __init__(self, port):
        self.target, self.listener, self.open = (HOST, port), socket.create_server((HOST, 0)), threading.Event()
        self.address = f"{HOST}:{self.listener.getsockname()[1]}"
        self.open.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.open.set()
        _end(self.listener)

    def answers(self, greeting, chunks):
        for chunk in chunks:
            self.open.wait()
            yield chunk

    def _accept(self):
        with suppress(OSError), self.listener:
            while True:
                threading.Thread(target=self._serve, args=[self.listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        greeting = bytearray()

        def requests():
            for chunk in _chunks(client):
                greeting.extend(chunk[: 300 - len(greeting)])
                yield chunk

        with suppress(OSError), client, socket.create_connection(self.target) as server:
            asking = threading.Thread(target=_pass_on, args=[requests(), server], daemon=True)
            asking.start()
            _pass_on(self.answers(greeting, _chunks(server)), client)
            asking.join()


class PostgresProxy(Proxy):
    """For a name in `doomed`, the next write that commits has its connection cut in place of its answer."""

    def __init__(self, port):
        self.doomed = {}  # application names, each with the event that is then set
        super().__init__(port)

    def answers(self, greeting, chunks):
        wrote = False
        for chunk in chunks:
            wrote = wrote or b"INSERT 0 " in chunk or b"UPDATE 1\0" in chunk
            if wrote and COMMITTED in chunk:
                name = greeting.partition(b"application_name\0")[2].partition(b"\0")[0].decode()
                if lost := self.doomed.pop(name, None):
                    return lost.set()
            wrote = wrote and not chunk.endswith(b"Z\0\0\0\x05I")  # ReadyForQuery, outside a transaction
            yield chunk


def _chunks(connection):
    return iter(lambda: connection.recv(65536), b"")


def _pass_on(chunks, connection):
    with suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for chunk in chunks:
            connection.sendall(chunk)
    _end(connection)


def _end(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
