"""What the runtime tells Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5)

STREAMS = Gauge("visavis_streams", "Open streams.")
LOAD = Gauge("visavis_load", "The live streams' cost, as a share of this gateway's capacity.")
REFUSED = Counter("visavis_overloaded_streams", "Streams refused or shed for lack of capacity.")
DROPPED = Counter("visavis_dropped_frames", "Live frames dropped undecoded: stale, or before a key frame.")
QUEUE_AGE = Histogram("visavis_queue_age_seconds", "From a live round being due to its results.", buckets=_SECONDS)
STAGE_TIME = Histogram("visavis_stage_seconds", "One batch through one stage.", ["stage"], buckets=_SECONDS)
