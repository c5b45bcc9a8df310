"""What a verify-only key is denied: scores to climb, and a looser policy than the operator's."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from visavis.decision.policy import Policy
from visavis.decision.results import Decision, Progress
from visavis.errors import BadInputError, ForbiddenError
from visavis_services.storage.keys import ApiKey, Scope

if TYPE_CHECKING:
    from visavis.world import World

Scored = TypeVar("Scored", Progress, Decision)


def visible(update: Scored, key: ApiKey) -> Scored:
    return update if _trusted(key) else replace(update, scores=None)


def requested_policy(world: "World", default: Policy, key: ApiKey, fmr: float | None, liveness: bool | None) -> Policy:
    fmr = default.fmr if fmr is None else fmr
    liveness = default.liveness if liveness is None else liveness
    if not 0 < fmr < 1:
        raise BadInputError(f"{fmr} is no false match rate; give one between 0 and 1, such as 1e-4")
    if (fmr > default.fmr or liveness < default.liveness) and not _trusted(key):
        raise ForbiddenError(
            f"a verify-only key cannot raise the false match rate above {default.fmr:g} or turn liveness off; "
            "leave them to the server"
        )
    if liveness > default.liveness:
        raise BadInputError("this server does not check liveness; start it with --liveness passive")
    return world.policy(fmr, liveness)


def _trusted(key: ApiKey) -> bool:
    """A key that may enrol could replace the template, so hiding scores from it would protect nothing."""
    return key.allows(Scope.ENROLL)
