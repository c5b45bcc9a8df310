"""Enrolment, verification and comparison, under the rules that the actors know nothing of."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Mapping
from importlib import metadata
from typing import TYPE_CHECKING

from visavis.decision.policy import Policy
from visavis.decision.results import Decision, Event, EventKind, Progress
from visavis.errors import EnrolmentError, VisavisError, WorldMismatchError
from visavis.ids import canonical_id
from visavis.media.chunks import Camera, Item
from visavis.pipeline.jobs import AttemptBegun, AttemptEnded, EnrolJob, Enrolled, Update, VerifyJob
from visavis.template import Template
from visavis_client.calls import Actor, Enrolment, EnrolMode, EnrolStart, Opened, Prepared, ServerStatus, VerifyStart
from visavis_services.service.cameras import resolve_cameras
from visavis_services.service.directory import Directory, described
from visavis_services.service.ledger import Ledger
from visavis_services.service.outcomes import count_refusal
from visavis_services.service.permissions import requested_policy, visible
from visavis_services.service.relay import relay
from visavis_services.service.running import Running
from visavis_services.storage.keys import ApiKey, Scope
from visavis_services.storage.store import Storage
from visavis_services.storage.subjects import Subject, already_enrolled

if TYPE_CHECKING:
    from visavis.world import World
    from visavis_actors.runtime import Runtime

Report = Callable[[Opened | Progress | Event], Awaitable[None]]
"""Sends an update to the client."""

_STORE_ANSWER_S = 2.0


class Service:
    """Use it on one event loop. Every call takes the key that `authenticate` returned."""

    def __init__(
        self, runtime: "Runtime", storage: Storage, world: "World", policy: Policy, cameras: Mapping[str, Camera]
    ) -> None:
        self._runtime, self._storage, self._world, self._policy = runtime, storage, world, policy
        self._cameras = cameras
        self._version = metadata.version("visavis")
        self._running = Running(storage)
        self.subjects = Directory(storage, self._running)

    async def authenticate(self, authorization: str) -> ApiKey:
        """`authorization` is the header's value: `Bearer KEY`."""
        scheme, _, secret = authorization.partition(" ")
        bearer = secret.strip() if scheme.lower() == "bearer" else None
        try:
            return await asyncio.to_thread(self._storage.keys.authenticate, bearer)
        except VisavisError as error:
            count_refusal(error)
            raise

    async def enroll(self, key: ApiKey, start: EnrolStart, items: AsyncIterable[Item], report: Report) -> Enrolment:
        key.require(Scope.ENROLL)
        subject, cameras = canonical_id(start.subject), resolve_cameras(start.cameras, self._cameras)
        earlier, extend = await asyncio.to_thread(self._earlier_enrolment, subject, start.mode)

        async def handle(update: Update | Opened) -> None:
            if isinstance(update, Opened | Progress):
                await report(update)

        with self._running.stream(key.id, earlier) as grant:
            job = EnrolJob(cameras, extend)
            enrolled: Enrolled = await relay(self._runtime, job, items, handle, grant.interruption)
            await self._running.confirm(grant)
            stored = await asyncio.to_thread(
                self._storage.subjects.put,
                subject,
                enrolled.template,
                actor=key.id,
                expected=earlier.revision if earlier else None,
                added=extend is not None,
                consent=start.consent,
            )
        await self._running.review(subject)
        return Enrolment(described(stored), enrolled.cameras)

    async def verify(self, key: ApiKey, start: VerifyStart, items: AsyncIterable[Item], report: Report) -> Decision:
        key.require(Scope.VERIFY)
        cameras = resolve_cameras(start.cameras, self._cameras)
        policy = requested_policy(self._world, self._policy, key, start.fmr, start.liveness)
        subject, template = await asyncio.to_thread(self._claim, start.subject)
        job = VerifyJob(cameras, template, policy, start.watch)
        ledger = Ledger(self._storage, subject.id, key.id, start.watch)

        async def handle(update: Update | Opened) -> None:
            match update:
                case Progress():
                    await report(visible(update, key))
                case AttemptBegun():
                    await ledger.begin()
                case AttemptEnded():
                    await ledger.record(update.decision, ends_attempt=True)
                case Event(kind=EventKind.VERIFIED):
                    await self._running.confirm(grant)
                    await report(update)
                case Event() | Opened():
                    await report(update)

        with self._running.stream(key.id, subject) as grant:
            async with ledger:
                decision: Decision = await relay(self._runtime, job, items, handle, grant.interruption)
                await ledger.record(decision, ends_attempt=not start.watch)
            if decision:
                await self._running.confirm(grant)
        return visible(decision, key)

    async def compare(self, key: ApiKey, reference: Prepared, probe: Prepared, fmr: float | None) -> Decision:
        key.require(Scope.VERIFY)
        policy = Policy(requested_policy(self._world, self._policy, key, fmr, None).fmr, liveness=False)
        first, second = (resolve_cameras(side.cameras, {}) for side in (reference, probe))
        with self._running.stream(key.id, None) as grant:
            items = _awaited(reference.items)
            try:
                enrolled: Enrolled = await relay(self._runtime, EnrolJob(first), items, _ignore, grant.interruption)
            except EnrolmentError as refusal:
                return refusal.as_decision(policy.fmr)
            job = VerifyJob(second, enrolled.template, policy)
            decision: Decision = await relay(self._runtime, job, _awaited(probe.items), _ignore, grant.interruption)
        return visible(decision, key)

    async def status(self, key: ApiKey) -> ServerStatus:
        runtime = self._runtime.status()
        actors = runtime.actors if key.allows(Scope.ADMIN) else ()
        return ServerStatus(
            version=self._version,
            ready=await self.ready(),
            profile=self._world.profile,
            world=self._world.id,
            fmr=self._policy.fmr,
            liveness=self._policy.liveness,
            streams=runtime.streams,
            cameras=runtime.cameras,
            load=runtime.load,
            actors=tuple(Actor(actor.name, actor.alive, actor.node) for actor in actors),
            named_cameras=tuple(self._cameras),
            scopes=tuple(scope.value for scope in Scope if key.allows(scope)),
        )

    async def ready(self) -> bool:
        if self._running.draining or not self._runtime.status().ready:
            return False
        try:
            await asyncio.wait_for(asyncio.to_thread(self._storage.check), _STORE_ANSWER_S)
        except (VisavisError, TimeoutError):
            return False
        return True

    async def drain(self, grace_s: float) -> None:
        await self._running.drain(grace_s)

    def _earlier_enrolment(self, subject: str, mode: EnrolMode) -> tuple[Subject | None, Template | None]:
        """What an enrolment would overwrite, and the template that it extends. The store checks again on writing."""
        if mode is EnrolMode.ADD:
            return self._template(subject)
        earlier = self._storage.subjects.find(subject)
        if earlier and mode is EnrolMode.NEW:
            raise already_enrolled(subject)
        return earlier, None

    def _claim(self, subject: str) -> tuple[Subject, Template]:
        self._storage.attempts.check(subject)
        return self._template(subject)

    def _template(self, subject: str) -> tuple[Subject, Template]:
        stored = self._storage.subjects.get(subject)
        if stored.template.world_id != self._world.id:
            raise WorldMismatchError(
                f"subject {subject!r} was enrolled with another world than this server's; "
                "restart the server with that world, or enrol them again with --replace"
            )
        return stored.subject, stored.template


async def _awaited(items: Iterable[Item]) -> AsyncIterator[Item]:
    for item in items:
        yield item


async def _ignore(update: object) -> None:
    pass
