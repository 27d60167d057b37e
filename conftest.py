import os
import tempfile

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # No test or notebook may lean on, or write to, the user's own cache.
    cache = tempfile.TemporaryDirectory(prefix="fairnb-tests-")
    config.add_cleanup(cache.cleanup)
    os.environ["FAIRNB_CACHE"] = cache.name
    config.option.nbval_sanitize_with = str(config.rootpath / "tests" / "nbval.cfg")


def pytest_collectstart(collector):
    # Progress bars go to stderr, which committed notebooks do not keep.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)
