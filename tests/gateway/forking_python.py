"""An interpreter whose processes are forks of one that has imported the frameworks already.

Importing them takes ten seconds, and a run at eight trials at once starts nine processes.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import socket
import sys

LAUNCHER = """#!{python} -S
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as link:
    link.connect({address!r})
    told = json.dumps([sys.argv[2:], os.getcwd(), dict(os.environ)]).encode() + b"\\n"
    socket.send_fds(link, [b"."], [0, 1, 2])
    link.sendall(told)
    link.recv(1)
"""


def serve(address, *modules):
    gc.disable()  # No fork lives long enough to need it.
    for module in modules:
        importlib.import_module(module)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server = socket.create_server(address, family=socket.AF_UNIX)
    print("ready", flush=True)
    while True:
        link, _ = server.accept()
        if os.fork() == 0:
            become(link)
        link.close()


def become(link):
    """Take the launcher's pipes, folder and environment, and run the script that it names."""
    try:
        for number, pipe in enumerate(socket.recv_fds(link, 1, 3)[1]):
            os.dup2(pipe, number)
        sys.argv, folder, environment = json.loads(link.makefile().readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        if "SIP_BENCH_WATCH" in environment:  # A new interpreter would find this by itself.
            runpy.run_path(f"{environment['PYTHONPATH'].split(os.pathsep)[0]}/sitecustomize.py")
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(*sys.argv[1:])
