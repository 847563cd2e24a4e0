"""Everything with a workspace, a person or a remote in it."""

from labeling.workspace import Workspace

__all__ = ["Workspace"]
