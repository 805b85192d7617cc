"""Runs work in a process that may use little memory and little time."""

import gzip
import resource
import struct
import zlib

import psutil

from tests.support.web import forked

MB = 2**20
MORE_MEMORY = 256 * MB
CPU_S = 10
BOMB_MB = 512


def capped(work):
    def run():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))
        most = psutil.Process().memory_info().vms + MORE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        return work()

    with forked(run) as process:
        return process.result()


def gzip_bomb():
    packer = zlib.compressobj(9, wbits=-15)
    block = packer.compress(bytes(MB)) + packer.flush(zlib.Z_FULL_FLUSH)
    return gzip.compress(b"")[:10] + block * BOMB_MB + packer.flush() + struct.pack("<II", 0, BOMB_MB * MB)
