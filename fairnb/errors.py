"""The errors and warnings that fairnb raises on purpose."""


class FairnbError(Exception):
    """Something could not be done; the message says what and why."""


class InputError(FairnbError, ValueError):
    """An argument, parameter or file is wrong, and the caller can put it right."""


class FitError(FairnbError):
    """Some models could not be fitted. Every other result was kept."""


class StoreError(FairnbError):
    """Stored results cannot be read or written."""


class DownloadError(FairnbError):
    """A dataset is not on this machine and could not be fetched."""


class ClusterError(FairnbError):
    """The Dask cluster cannot be reached or cannot do the work."""


class BuildError(FairnbError):
    """A chapter or the site could not be built. The last good site is as it was."""


class FairnessWarning(UserWarning):
    """A metric is undefined, or rests on too little to be trusted."""
