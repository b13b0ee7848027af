"""Service processes that start at once, since each is forked from one that has loaded the model."""

import multiprocessing
from contextlib import contextmanager

from tests.programs import wait_for

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.operations.preloaded"])


def _serve(sections, listen):
    from tests.operations.preloaded import serve

    serve(sections, listen)


@contextmanager
def forked_service(settings, *, listen=True):
    process = _context.Process(target=_serve, args=(settings.model_dump(), listen))
    process.start()
    try:
        yield process
    finally:
        process.terminate()
        wait_for(lambda: not process.is_alive(), "the service to stop")
