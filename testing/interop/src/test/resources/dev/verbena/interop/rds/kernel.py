"""The kernel's end of the RDS tests: kernel.py CARRIER ADDRESS PEER ACTION."""
import ctypes
import errno
import fcntl
import socket
import struct
import sys

SOL_RDS, SO_TRANSPORT, SET_TOS = 276, 8, 0x89E0
CMSG_ARGS, CMSG_DEST, CMSG_MAP, CMSG_STATUS = 1, 2, 3, 4
FENCE, USE_ONCE, NOTIFY = 2, 8, 0x20
SO_SNDBUFFORCE, SO_RCVBUFFORCE = 32, 33
TEXT = bytes(range(ord("!"), ord("~") + 1))
carrier, address, peer, action = sys.argv[1:]


def bind(port, buffer=4 << 20, type_of_service=0):
    own = socket.socket(socket.AF_RDS, socket.SOCK_SEQPACKET)
    own.setsockopt(SOL_RDS, SO_TRANSPORT, 2 if carrier == "tcp" else 0)
    if type_of_service:
        fcntl.ioctl(own, SET_TOS, bytes([type_of_service]))
    own.setsockopt(socket.SOL_SOCKET, SO_SNDBUFFORCE, 4 << 20)
    own.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, buffer)
    own.bind((address, port))
    return own


def echo():
    """Returns each message, until one says to stop."""
    own = bind(4000)
    print("ready", flush=True)
    while True:
        data, sender = own.recvfrom(1 << 20)
        if data == b"stop":
            return
        own.sendto(data, sender)


def ping(type_of_service=0):
    own = bind(4001, type_of_service=type_of_service)
    own.sendto(b"", (peer, 0))
    assert own.recvfrom(8) == (b"", (peer, 0))


def typed_ping():
    ping(32)


def deaf():
    """Reads nothing until it is told how many messages there are."""
    own, control = bind(4002, 16 << 10), bind(4003)
    print("ready", flush=True)
    (count,) = struct.unpack(">q", control.recv(8))
    for number in range(count):
        assert struct.unpack_from(">q", own.recv(4096)) == (number,)


def flood():
    """Sends until the peer's port is congested, and then ten more."""
    own = bind(4004)
    number, end = 0, None
    while number != end:
        try:
            own.sendto(struct.pack(">q", number).ljust(4000), socket.MSG_DONTWAIT if end is None else 0, (peer, 4000))
            number += 1
        except OSError as refusal:
            if refusal.errno == errno.ENOBUFS:
                end = number + 10
                print("congested; total", end, flush=True)
            elif refusal.errno != errno.EAGAIN:
                raise
    own.recv(8)


def sample_client():
    ping()  # Without a connection the kernel cannot map memory, and fails the send with EAGAIN.
    own = bind(4005)
    memory, cookie = ctypes.create_string_buffer(TEXT), ctypes.c_uint64()
    mapping = struct.pack("4Q", ctypes.addressof(memory), len(TEXT), ctypes.addressof(cookie), USE_ONCE)
    own.sendmsg([struct.pack(">i", len(TEXT))], [(SOL_RDS, CMSG_MAP, mapping)], 0, (peer, 4000))
    own.recv(8)


def sample_server():
    own = bind(4000)
    print("ready", flush=True)
    data, controls, _, sender = own.recvmsg(8, 256)
    (length,) = struct.unpack(">i", data)
    (cookie,) = [struct.unpack("Q", value)[0] for _, kind, value in controls if kind == CMSG_DEST]
    memory = ctypes.create_string_buffer(length)
    vector = (ctypes.c_uint64 * 2)(ctypes.addressof(memory), length)
    read = struct.pack("7Q", cookie, 0, length, ctypes.addressof(vector), 1, FENCE | NOTIFY, 77)
    own.sendmsg([b"done"], [(SOL_RDS, CMSG_ARGS, read)], 0, sender)
    _, controls, _, _ = own.recvmsg(8, 256)
    assert [struct.unpack_from("Qi", value) for _, kind, value in controls if kind == CMSG_STATUS] == [(77, 0)]
    assert memory.raw == TEXT


globals()[action]()
print("done", flush=True)
