"""The base of every operator that a script can run."""

from collections.abc import Callable

from ..blender.tools.context import Context
from .bases import Operator, Outcome


class BaseOperator(Operator):
    """A subclass has `run`, which raises ValueError for bad input before it changes anything."""

    bl_options = {"REGISTER", "UNDO"}
    MODES: tuple[str, ...] = ("OBJECT",)  # With none, it works in any.
    POLL_MESSAGE = "This tool works in Object Mode"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(cls.POLL_MESSAGE)
        return (not cls.MODES or context.mode in cls.MODES) and cls.is_available(context)

    @classmethod
    def is_available(cls, context: Context) -> bool:
        """What `poll` asks besides the mode."""
        return True

    def run(self, context: Context) -> Outcome | None:
        """None means FINISHED."""
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self.run(context))

    def attempt(self, action: Callable[[], Outcome | None]) -> Outcome:
        """Turns a ValueError into an error report, and cancels."""
        try:
            return action() or {"FINISHED"}
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
