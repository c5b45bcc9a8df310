"""`visavis.errors` as gRPC statuses."""

from datetime import timedelta

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from visavis import errors
from visavis.limits import MAX_MESSAGE_BYTES

DOMAIN = "visavis"
CODES: dict[type[errors.VisavisError], grpc.StatusCode] = {
    errors.BadInputError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.LimitError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.EnrolmentError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.WorldMismatchError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.ModelsMissingError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.AlreadyExistsError: grpc.StatusCode.ALREADY_EXISTS,
    errors.UnauthenticatedError: grpc.StatusCode.UNAUTHENTICATED,
    errors.ForbiddenError: grpc.StatusCode.PERMISSION_DENIED,
    errors.DeadlineError: grpc.StatusCode.DEADLINE_EXCEEDED,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
    errors.OverloadedError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.LockedOutError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.StorageError: grpc.StatusCode.INTERNAL,
    errors.VisavisError: grpc.StatusCode.INTERNAL,
}
_KINDS = {kind.reason: kind for kind in CODES}
# A message travels twice in the trailers, once percent-encoded, and gRPC drops trailers of more than 8 KB.
_MAX_TEXT_BYTES = 1500


def encode_error(error: errors.VisavisError) -> grpc.Status:
    text = str(error).encode(errors="replace")[:_MAX_TEXT_BYTES].decode(errors="ignore")
    status = status_pb2.Status(code=CODES[_KINDS.get(error.reason, errors.VisavisError)].value[0], message=text)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.reason, domain=DOMAIN))
    if isinstance(error, errors.RetryableError):
        status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=timedelta(seconds=error.retry_after_s)))
    encoded: grpc.Status = rpc_status.to_status(status)
    return encoded


def decode_error(failure: grpc.RpcError, server: str) -> errors.VisavisError:
    """The error that the server raised, or else what gRPC's own failure means to a user."""
    if (status := rpc_status.from_call(failure)) is None:
        return _transport_error(failure, server)
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    for detail in status.details:
        if not detail.Unpack(info):
            detail.Unpack(retry)
    kind = _KINDS.get(info.reason, errors.VisavisError)
    if issubclass(kind, errors.RetryableError):
        return kind(status.message, retry.retry_delay.ToTimedelta().total_seconds())
    return kind(status.message)


def _transport_error(failure: grpc.RpcError, server: str) -> errors.VisavisError:
    details = " ".join((failure.details() or "").split())
    match failure.code():
        case grpc.StatusCode.UNAVAILABLE:
            return errors.UnavailableError(
                f"no server answers at {server}; start one with `visavis serve`, "
                f"or check --server and the TLS settings ({details})"
            )
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            return errors.DeadlineError(f"the call to {server} ran past its deadline; allow it a longer timeout")
        case grpc.StatusCode.RESOURCE_EXHAUSTED:
            return errors.LimitError(f"a message is larger than {MAX_MESSAGE_BYTES >> 20} MiB; send smaller frames")
        case grpc.StatusCode.UNIMPLEMENTED:
            return errors.BadInputError(f"{server} is no visavis server; check --server")
    return errors.VisavisError(f"the call to {server} failed with {failure.code().name} ({details}); try again")
