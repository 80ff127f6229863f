"""Which secrets a home has, and where in the keyring each one is. It holds no value.

Each write goes to new keyring items, and takes effect when this file is replaced. So a write that
is cut short leaves the old value whole, and a copy of the home never writes over the original's.
"""

import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path

from moorings.base.home import Home
from moorings.base.jsontypes import JsonObject
from moorings.state.files import Format


def index_file(home: Home) -> Path:
    return INDEX.path(home)


@dataclass(frozen=True)
class KeyringItems:
    """The keyring items that hold one value, and the folder that wrote them."""

    name: str
    id: str
    parts: int
    folder: str
    inode: int

    @classmethod
    def new(cls, home: Home, name: str, parts: int) -> "KeyringItems":
        folder = home.path.resolve()
        return cls(name, uuid.uuid4().hex[:16], parts, str(folder), folder.stat().st_ino)

    @property
    def labels(self) -> list[str]:
        return [f"Moorings {self.name} {self.id}.{part}" for part in range(self.parts)]

    def belongs_to(self, home: Home) -> bool:
        """Say whether this home wrote them. A renamed folder keeps its inode; a copy does not."""
        folder = home.path.resolve()
        same_or_moved = str(folder) == self.folder or not Path(self.folder).exists()
        return same_or_moved and folder.stat().st_ino == self.inode


@dataclass
class SecretIndex:
    slots: dict[str, KeyringItems] = field(default_factory=dict)
    # Replaced or half written, and still to be deleted.
    orphans: list[KeyringItems] = field(default_factory=list)

    @classmethod
    def read(cls, home: Home) -> "SecretIndex":
        return INDEX.read(index_file(home)) or cls()

    def write(self, home: Home) -> None:
        record = {
            "secrets": [asdict(slot) for slot in self.slots.values()],
            "litter": [asdict(slot) for slot in self.orphans],
        }
        INDEX.write(index_file(home), record)


def _parse(record: JsonObject) -> SecretIndex:
    slots = [KeyringItems(**each) for each in record["secrets"]]
    return SecretIndex(
        {slot.name: slot for slot in slots}, [KeyringItems(**each) for each in record["litter"]]
    )


INDEX = Format("state/secrets.json", 1, _parse, "your secrets", "enter your secrets again")
