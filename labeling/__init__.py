"""Everything with a workspace, a person or a remote in it."""

from labeling.store.labels import Answer
from labeling.workspace import Workspace

__all__ = ["Answer", "Workspace"]
