"""Catches the failures that Python would only print or drop: in threads, futures, tasks and finalizers."""

import dis
import gc
import logging
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class UnseenFailures(logging.Handler):
    """Its hooks stay for the life of the interpreter, so it is for the sandbox alone."""

    def __init__(self, filename: str) -> None:
        super().__init__()
        self.filename = filename
        self.threads_may_fail = False
        self._errors: list[BaseException] = []
        self._unread: dict[Future[Any], BaseException] = {}
        threading.excepthook = self._thread_failed
        sys.unraisablehook = lambda ignored: self._keep_if_checking(ignored.exc_value)
        for name in ("asyncio", "concurrent.futures"):
            logging.getLogger(name).addHandler(self)
        self._watch_futures()

    def emit(self, record: logging.LogRecord) -> None:
        self._keep_if_checking(record.exc_info[1] if record.exc_info else None)

    def gather(self) -> list[BaseException]:
        """Waits for the threads, as the interpreter does at its end, since one may fail last of all."""
        if threading.active_count() > 1:
            threading._shutdown()  # pyright: ignore[reportAttributeAccessIssue]
        gc.collect()  # A task reports its error only when it is freed.
        for error in self._unread.values():
            self._keep_if_checking(error)
        return self._errors

    def _thread_failed(self, failure: threading.ExceptHookArgs) -> None:
        if failure.exc_value is not None and not self.threads_may_fail:
            self._errors.append(failure.exc_value)

    def _keep_if_checking(self, error: BaseException | None) -> None:
        """Keeps what broke off the user's code, unless that code raised it to see the answer cope."""
        if error is None:
            return
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if not any(frame.f_code.co_filename == self.filename for frame in frames):
            return
        last = frames[-1]
        raised = dis.opname[last.f_code.co_code[last.f_lasti]] in ("RAISE_VARARGS", "RERAISE")
        if isinstance(error, AssertionError) or not (raised and last.f_code.co_filename == self.filename):
            self._errors.append(error)

    def _watch_futures(self) -> None:
        set_exception = Future.set_exception

        def failing(future: Future[Any], exception: BaseException) -> None:
            self._unread[future] = exception
            set_exception(future, exception)

        def reading(method: Callable[..., Any]) -> Callable[..., Any]:
            def read(future: Future[Any], timeout: float | None = None) -> Any:
                try:
                    return method(future, timeout)
                finally:
                    self._unread.pop(future, None)

            return read

        watched = {"result": reading(Future.result), "exception": reading(Future.exception)}
        for name, method in {**watched, "set_exception": failing}.items():
            setattr(Future, name, method)
