"""Which sealing key the store uses, and moving it to a new one while it serves."""

from sqlalchemy import bindparam, select, update

from visavis.errors import BadInputError
from visavis_services.storage import sealing
from visavis_services.storage.audit import LOCAL, Action, Audit
from visavis_services.storage.database import Database
from visavis_services.storage.sealing import Keyring
from visavis_services.storage.tables import state, subjects

_BATCH = 500
_CURRENT = select(state.c.sealing_key).with_for_update()


class Rotation:
    """`owns_file` is false for a key file that the operator named: that one is only ever read."""

    def __init__(self, database: Database, keyring: Keyring, audit: Audit, *, owns_file: bool) -> None:
        self._database = database
        self._keyring = keyring
        self._audit = audit
        self._owns_file = owns_file

    def establish(self) -> None:
        """Checks that the store's key is at hand. Only a store that has never had one gets a new key."""
        with self._database.write() as connection:
            if current := connection.scalar(_CURRENT):
                self._keyring.key(current)
                return
            if self._owns_file and not self._keyring.path.exists():
                self._keyring.grow()
            connection.execute(update(state).values(sealing_key=self._keyring.newest()))

    def rotate(self) -> int:
        """Moves every template to a new key, and says how many moved. If it is interrupted, run it again."""
        with self._database.write() as connection:
            previous = connection.scalar(_CURRENT)
            if self._owns_file:
                self._keyring.grow()
            newest = self._keyring.newest()
            if newest != previous:
                connection.execute(update(state).values(sealing_key=newest))
                self._audit.append(connection, Action.KEY_ROTATED, LOCAL, sealing_key=newest)
        moved, after = 0, ""
        while batch := self._rewrap(after):
            moved, after = moved + len(batch), batch[-1]
        if newest == previous and not moved:
            raise BadInputError(
                f"the first key in {self._keyring.path} is already in use; "
                "put a line from `openssl rand -base64 32` before it on every gateway, then rotate"
            )
        self._database.scrub()
        return moved

    def _rewrap(self, after: str) -> list[str]:
        with self._database.write() as connection:
            current = connection.execute(_CURRENT).scalar_one()
            behind = select(subjects).where(subjects.c.id > after, subjects.c.sealing_key != current)
            rows = connection.execute(behind.order_by(subjects.c.id).limit(_BATCH)).all()
            changes = []
            for row in rows:
                key = sealing.unseal(self._keyring.key(row.sealing_key), row.wrapped_key, row.id, row.revision)
                wrapped = sealing.seal(self._keyring.key(current), key, row.id, row.revision)
                changes.append({"subject": row.id, "sealing_key": current, "wrapped_key": wrapped})
            if changes:
                connection.execute(update(subjects).where(subjects.c.id == bindparam("subject")), changes)
        return [row.id for row in rows]
