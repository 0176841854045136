"""
Runs first in the new network namespace: `inside.py CHANNEL PORT,PORT COMMAND...`.

It brings up loopback, hands the test a socket that listens on each port, and becomes the command.
"""

import fcntl
import os
import socket
import struct
import sys

SET_INTERFACE_FLAGS, UP = 0x8914, 1

if __name__ == "__main__":
    channel, ports, *command = sys.argv[1:]
    with socket.socket(fileno=int(channel)) as test:
        fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
        listeners = [socket.create_server(("127.0.0.1", int(port))) for port in ports.split(",")]
        socket.send_fds(test, [b"."], [listener.fileno() for listener in listeners])
    os.execv(command[0], command)
