"""The limits on input. Each lies well above real use; docs/data.md lists them."""

MAX_BYTES = 64 * 2**30
"""Of one file, decompressed. Yelp, the largest paper dataset, holds about 9 GB."""

MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 2**25
"""A compressed file may grow MAX_EXPANSION times, or to this size if that is more."""

MAX_RECORD_BYTES = 2**24
"""Of one line, quoted field, XML record or e-mail."""

MAX_COLUMNS = 20_000
MAX_LINKS = 200_000_000

MAX_PEOPLE_PER_RECORD = 1_000
"""Authors of one paper: at the limit it makes half a million links."""

MAX_SNAPSHOTS = 10_000
