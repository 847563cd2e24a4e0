"""The Export tab."""

import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

from labeling.exporting import Format
from labeling.ui.site import Call, for_owner


@for_owner
def export_zip(call: Call, format: str, auto_accepted: bool) -> dict[str, str]:
    """Return a link that nobody can guess. The file goes when the server stops."""
    name = f"{call.workspace.folder.name}-{format}"
    archive = Path(tempfile.mkdtemp(dir=call.site.transfers.folder), "export")
    with tempfile.TemporaryDirectory(dir=call.site.transfers.folder) as draft:
        call.workspace.export(Path(draft, name), Format(format), call.progress, auto_accepted)
        file = shutil.make_archive(str(archive), "zip", draft)
    return {"url": f"gradio_api/file={quote(file)}", "name": f"{name}.zip"}
