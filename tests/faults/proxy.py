"""A TCP proxy on loopback that counts round trips, and delays, stalls, garbles or cuts them.

with Proxy(database_url) as proxy:
    proxy.delay = 0.002  # Added to each round trip.
    run(proxy.url)
    print(proxy.round_trips)
"""

import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

HOST = "127.0.0.1"
_READ_BYTES = 1 << 20


class Proxy(socketserver.ThreadingTCPServer):
    """`url` is the given one with the proxy's port. A fault lasts until `heal`.

    A round trip starts when a client speaks first or after its server. Each fault lets `after` of them pass first.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, url):
        super().__init__((HOST, 0), _Link)
        parts = urlsplit(url)
        self.upstream = (parts.hostname, parts.port)
        login, at, _ = parts.netloc.rpartition("@")
        self.url = parts._replace(netloc=f"{login}{at}{HOST}:{self.server_address[1]}").geturl()
        self.delay = 0.0
        self.round_trips = 0
        self.stalls = 0  # How often a client has been left waiting.
        self.changed = threading.Condition()
        self.links = set()
        self._fault = None
        self._spared = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.heal()
        self.cut()
        self.shutdown()
        self.server_close()

    def refuse(self, after=0):
        self._start(_Link.close, after)

    def stall(self, after=0):
        """Holds requests back."""
        self._start(_Link.hold, after)

    def lose_answer(self, after=0):
        """The server does the work, and the client waits in vain. Happens once."""
        self._start(_Link.pass_unanswered, after)

    def cut_answer(self, after=0):
        """The server does the work, and the connection breaks before its answer. Happens once."""
        self._start(_Link.pass_and_cut, after)

    def answer(self, response, after=0):
        """Sends these bytes in the server's place."""
        self._start(lambda link: link.answer(response), after)

    def cut(self):
        """Closes the connections that are open now."""
        for link in list(self.links):
            link.close()

    def reset_when_used(self):
        """The connections that are open now look alive, and break at their next request."""
        for link in list(self.links):
            link.fault = _Link.close

    def silence(self):
        """The connections that are open now die without a word, as behind a NAT that has forgotten them."""
        for link in list(self.links):
            link.fault = _Link.hold

    def heal(self, keep_stalled=False):
        """Drops the requests that were held back, unless they are kept for `deliver_stalled`."""
        self._fault = None
        for link in list(self.links):
            if link.is_stalled and not keep_stalled:
                link.close()

    def deliver_stalled(self):
        """Passes on what was held back, even if its client has left, and waits for the server's answers."""
        for link in list(self.links):
            link.deliver()

    def wait_for_stalls(self, count, seconds=30):
        with self.changed:
            if not self.changed.wait_for(lambda: self.stalls >= count, seconds):
                raise TimeoutError(f"{self.stalls} of {count} requests arrived")

    def begin_round_trip(self):
        """The fault that this round trip meets, if any."""
        with self.changed:
            self.round_trips += 1
            self._spared -= 1
            return self._fault if self._spared < 0 else None

    def count_stall(self):
        with self.changed:
            self.stalls += 1
            self.changed.notify_all()

    def _start(self, fault, after):
        with self.changed:
            self._fault, self._spared = fault, after


class _Link(socketserver.BaseRequestHandler):
    """One client's connection and its counterpart to the server."""

    def setup(self):
        self.fault = None
        self.is_stalled = False
        self.has_client = True
        self._held = None
        self._instead_of_answer = None
        self._answered = threading.Event()
        self._answered.set()
        self._over = threading.Event()
        self._upstream = socket.create_connection(self.server.upstream)
        for end in (self.request, self._upstream):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.server.links.add(self)
        threading.Thread(target=self._pass_answers, daemon=True).start()

    def handle(self):
        with suppress(OSError):
            while data := self.request.recv(_READ_BYTES):
                if self._answered.is_set():
                    self._answered.clear()
                    if fault := self.server.begin_round_trip() or self.fault:
                        fault(self)
                    if self.server.delay:
                        time.sleep(self.server.delay)
                if self._held is None:
                    self._upstream.sendall(data)
                else:
                    self._held += data
        self.has_client = False
        if self.is_stalled:  # What a client sent outlives it, as it does on a network.
            self._over.wait()

    def finish(self):
        self.close()
        self._upstream.close()

    def close(self):
        self.server.links.discard(self)
        self._over.set()
        for end in (self.request, self._upstream):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def hold(self):
        self._held = b""
        self._stall()

    def pass_unanswered(self):
        self.server.heal(keep_stalled=True)
        self._instead_of_answer = self._stall

    def pass_and_cut(self):
        self.server.heal(keep_stalled=True)
        self._instead_of_answer = self.close

    def answer(self, response):
        self._held = b""
        self.request.sendall(response)
        self.request.shutdown(socket.SHUT_WR)

    def deliver(self):
        if self.is_stalled and self._held:
            held, self._held, self.is_stalled = self._held, None, False
            self._upstream.sendall(held)
            self._answered.wait(30)
            self._over.set()

    def _stall(self):
        if not self.is_stalled:
            self.is_stalled = True
            self.server.count_stall()

    def _pass_answers(self):
        with suppress(OSError):
            while data := self._upstream.recv(_READ_BYTES):
                if self._instead_of_answer:
                    self._instead_of_answer()
                else:
                    self._answered.set()
                    self.request.sendall(data)
        self.close()
