"""The product's settings, with one more route."""

from openlatch.settings import *  # noqa: F403

ROOT_URLCONF = "tests.benchmarks.urls"
