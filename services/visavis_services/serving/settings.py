"""The options of `visavis serve`, where each is described."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    listen: str
    console: str | None
    metrics: str | None
    tls_cert: Path | None
    tls_key: Path | None
    tls_client_ca: Path | None
    behind_tls_proxy: bool
    data_dir: Path
    database_url: str | None = field(repr=False)
    sealing_key_file: Path | None
    redis_url: str | None = field(repr=False)
    ray_address: str | None
    profile: str | None
    world: Path | None
    models: Path | None
    fmr: float | None
    liveness: bool | None
    cameras: Path | None
    max_cameras: int | None
    max_failures: int
    drain: float
    log_level: str
