"""Where the tests keep downloaded models, programs and agents between runs."""

from platformdirs import user_cache_path

CACHE = user_cache_path("voicedev-tests")
