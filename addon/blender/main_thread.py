"""Lets a render's handler, which may be on a thread of its own, change data on the main thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue

import bpy

from .app_handlers import cancel_timers

# In seconds: how often the main thread looks for jobs, and how long one waits to be started.
INTERVAL = 0.1
PATIENCE = 5.0

_jobs: SimpleQueue[tuple[Callable[[], None], Future[None]]] = SimpleQueue()


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def run_on_main_thread(job: Callable[[], None], *, waits: bool) -> None:
    """A job that is waited for is dropped if the main thread is too busy to start it."""
    if is_main_thread():
        job()
        return
    future: Future[None] = Future()
    _jobs.put((job, future))
    if waits:
        try:
            future.result(PATIENCE)
        except TimeoutError:
            if not future.cancel():
                future.result()


def start_taking_jobs() -> None:
    """Until another file is loaded. With no window, everything is on the main thread."""
    if not (bpy.app.background or bpy.app.timers.is_registered(_take_jobs)):
        bpy.app.timers.register(_take_jobs)


def stop_taking_jobs() -> None:
    cancel_timers(_take_jobs)


def _take_jobs() -> float:
    while not _jobs.empty():
        job, future = _jobs.get()
        if future.set_running_or_notify_cancel():
            try:
                job()
            except Exception as error:  # The thread that waits raises it.
                future.set_exception(error)
            else:
                future.set_result(None)
    return INTERVAL
