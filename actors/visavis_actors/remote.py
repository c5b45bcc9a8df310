"""The stages of `visavis.pipeline.rounds`, each in its actor."""

import logging
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from visavis.pipeline.stages import INGESTION
from visavis_actors import metrics
from visavis_actors.stream import Stream

if TYPE_CHECKING:
    from visavis_actors.pools import Member


class RemoteStages:
    """For one round. Each stream has its own ingestion actor, so that a round decodes on several cores."""

    def __init__(self, members: "Mapping[str, Member]", streams: Iterable[Stream]) -> None:
        self._members = members
        self._decoders = {stream.work.id: stream.decoder for stream in streams}
        self.cpu_s: defaultdict[str | None, float] = defaultdict(float)  # decoding by stream, and the rest under None

    @property
    def names(self) -> Collection[str]:
        return self._members

    def submit(self, stage: str, requests: list[Any]) -> Callable[[], list[Any]]:
        began = time.monotonic()
        payers = [request.stream if stage == INGESTION else None for request in requests]
        batches: defaultdict[Member, list[int]] = defaultdict(list)
        for index, payer in enumerate(payers):
            batches[self._decoders[payer] if payer else self._members[stage]].append(index)
        calls = [
            (indices, member.submit(pickle.dumps([requests[index] for index in indices], pickle.HIGHEST_PROTOCOL)))
            for member, indices in batches.items()
        ]

        def answers() -> list[Any]:
            found = [None] * len(requests)
            for indices, result in calls:
                answered, seconds, records = pickle.loads(result())
                for record in records:
                    logging.getLogger(record.name).handle(record)
                for index, answer, spent in zip(indices, answered, seconds, strict=True):
                    found[index] = answer
                    self.cpu_s[payers[index]] += spent
            metrics.STAGE_TIME.labels(stage).observe(time.monotonic() - began)
            return found

        return answers
