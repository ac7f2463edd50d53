"""Readers that misbehave, for a worker process to import."""

import os


def own_id(name, data):
    return os.getpid()


def hoard(name, data):
    kept = []
    while True:
        kept.append(b"x" * 10_000_000)


def spin(name, data):
    while True:
        pass


def crash(name, data):
    os.abort()
