"""A real Redis server on a free loopback port."""

from contextlib import contextmanager

from support.processes import Service, free_port
from support.programs import program

PASSWORD = "not-a-real-broker-password"


@contextmanager
def redis_server(folder):
    """Gives its URL, which holds a password."""
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", PASSWORD]
    with Service([program("redis-server"), *options], folder) as server:
        server.wait_for(lambda: "Ready to accept connections" in server.output(), "accepting connections")
        yield f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
