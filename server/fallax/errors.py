"""Everything Fallax raises on purpose.

FallaxError
    InputError          the caller can fix it by sending something else
        TooLargeError
    BundleError         a model folder is missing, damaged or too new
    SetupError          the machine or the settings need attention
"""


class FallaxError(Exception):
    pass


class InputError(FallaxError):
    pass


class TooLargeError(InputError):
    pass


class BundleError(FallaxError):
    pass


class SetupError(FallaxError):
    pass
