"""What a workspace must never lose: photos, classes, the label log and model versions."""

from pathlib import Path

from labeling.store.actions import Actions
from labeling.store.audit import Audit
from labeling.store.catalog import Catalog
from labeling.store.classes import Classes
from labeling.store.database import Database
from labeling.store.labels import LabelLog
from labeling.store.opinions import Opinions
from labeling.store.people import People
from labeling.store.settings import Settings
from labeling.store.states import States
from labeling.store.versions import Versions


class Store:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder)
        self.catalog = Catalog(self.database, folder / "photos")
        self.classes = Classes(self.database)
        self.labels = LabelLog(self.database)
        self.actions = Actions(self.database)
        self.states = States(self.database)
        self.people = People(self.database)
        self.settings = Settings(self.database)
        self.opinions = Opinions(self.database, self.settings)
        self.audit = Audit(self.database, self.settings)
        self.versions = Versions(self.database, folder / "models")
