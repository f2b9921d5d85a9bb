"""A TCP relay on loopback that fails as networks do."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class Circuit:
    client: socket.socket
    server: socket.socket
    state: str


def hang_up(end: socket.socket) -> None:
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


class Relay:
    """Passes connections from `port` to a broker's.

    A circuit is "open", "swallowing" (it discards all, even the end of the connection) or "stalled"
    (it stops reading). With `old`, it refuses MQTT 5 as a broker that knows only 3.1.1 does.
    `meddle` sees each piece that a client sends, and returns False to hang up instead.
    """

    def __init__(self, broker_port: int, old: bool = False) -> None:
        self.broker_port = broker_port
        self.old = old
        self.meddle: Callable[[bytes], bool] = lambda _: True
        self.connections = 0
        self.state = "open"  # for new circuits, which can also be "cut"
        self.circuits: list[Circuit] = []
        self.lock = threading.Lock()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.port = int(self.listener.getsockname()[1])
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.connections += 1
                if self.old and b"MQTT\x05" in client.recv(16, socket.MSG_PEEK):
                    client.recv(4096)
                    client.sendall(b"\x20\x02\x00\x01")
                    client.close()
                else:
                    self.join(client)

    def join(self, client: socket.socket) -> None:
        with self.lock:
            if self.state == "cut":
                client.close()
                return
            try:
                server = socket.create_connection(("127.0.0.1", self.broker_port))
            except ConnectionRefusedError:
                client.close()
                return
            circuit = Circuit(client, server, self.state)
            self.circuits.append(circuit)
        for ends in ((client, server), (server, client)):
            threading.Thread(target=self.carry, args=(circuit, *ends), daemon=True).start()

    def carry(self, circuit: Circuit, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while (data := source.recv(4096)) and circuit.state != "stalled":
                if source is circuit.client and not self.meddle(data):
                    hang_up(source)
                    break
                if circuit.state == "open":
                    target.sendall(data)
        if circuit.state == "open":
            hang_up(target)

    def fail(self, state: str) -> None:
        """Puts the circuits, and any new ones, in a state."""
        with self.lock:
            self.state = state
            for circuit in self.circuits:
                circuit.state = state
        if state == "cut":
            self.drop(self.circuits)

    def mend(self) -> None:
        """Lets new circuits through. Those that have failed stay as they are."""
        with self.lock:
            self.state = "open"

    def drop(self, circuits: list[Circuit]) -> None:
        with self.lock:
            for circuit in circuits:
                for end in (circuit.client, circuit.server):
                    hang_up(end)
                    end.close()
            self.circuits = [circuit for circuit in self.circuits if circuit not in circuits]

    def stop(self) -> None:
        hang_up(self.listener)
        self.listener.close()
        self.drop(self.circuits)
