"""The two ways a run fails. A model's own mistakes are neither: they go back to the model."""


class RipienoError(Exception):
    """An error whose message is written for the user."""


class InputError(RipienoError, ValueError):
    """The question, a setting or the environment is wrong. The message names the cause and the fix."""


class ServiceError(RipienoError):
    """A provider or a sandbox failed. The run can be resumed."""


class ContextOverflowError(ServiceError):
    """The prompt does not fit the model's context window."""
