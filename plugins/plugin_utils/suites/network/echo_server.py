"""Send back whatever arrives on a TCP port: ADDRESS PORT. It runs on the server's python3, which may be 3.6."""

import socket
import socketserver
import sys


class EchoHandler(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        receive, send = self.request.recv, self.request.sendall
        data = receive(65536)
        while data:
            send(data)
            data = receive(65536)


class EchoListener(socketserver.ForkingTCPServer):
    allow_reuse_address = True
    request_queue_size = max_children = 1024


if __name__ == "__main__":
    EchoListener.address_family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
    EchoListener((sys.argv[1], int(sys.argv[2])), EchoHandler).serve_forever()
