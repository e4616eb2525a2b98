"""Everything Fallax raises on purpose.

FallaxError
    InputError          the caller can fix it by sending something else
        TooLargeError
    BusyError           the same request may succeed later
    AbandonedError      whoever asked for the work has gone
    BundleError         a model folder is missing, damaged or too new
    SetupError          the machine or the settings need attention
"""


class FallaxError(Exception):
    pass


class InputError(FallaxError):
    pass


class TooLargeError(InputError):
    pass


class BusyError(FallaxError):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class AbandonedError(FallaxError):
    pass


class BundleError(FallaxError):
    pass


class SetupError(FallaxError):
    pass
