"""Send a user's site and its documents to a server, or remove them there."""

from __future__ import annotations

import json
import tempfile
from itertools import accumulate, compress
from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.core.display import size_text
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.nginx.documents import Documents
from ..plugin_utils.nginx.parcels import PARCEL, parcels
from ..plugin_utils.nginx.user_site import adapted


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {"work": {"type": "dict", "required": True}}
    _supports_check_mode = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        """The site's text may hold secrets, so it is made again here, and travels as a file."""
        work = options["work"]
        for home in work.get("remove", ()):
            self.call("nginx_site", step="remove", path=home)
        with tempfile.TemporaryDirectory() as folder:
            self.payload = Path(folder, "payload")
            if "options" in work:
                site = adapted(work["options"])
                if site.path != work["path"]:
                    raise LabError("nginx_site_file changed while the playbook ran. Run it again.")
                self.deliver("configure", site.path, site.text)
            if "documents" in work:
                self.send_documents(Documents.read(work["documents"]), work["options"]["home"])
        return {"changed": True}

    def send_documents(self, documents: Documents, home: str) -> None:
        manifest = json.dumps(documents.manifest)
        paths = list(compress(documents.manifest, map(int, self.deliver("compare", home, manifest)["lacking"])))
        total = sum(documents.manifest[it][0] for it in paths)
        for sent in accumulate(parcels(documents, paths, self.payload)):
            self.deliver("receive", home)
            if total > PARCEL:
                self.say(f"{self.host}: nginx: sent {size_text(sent)} of {size_text(total)}")
        sent_files = {path: documents.manifest[path] for path in paths}
        self.deliver("seal", home, json.dumps({"sent": sent_files, "content": documents.content}))

    def deliver(self, step: str, path: str, text: str | None = None) -> dict[str, Any]:
        if text is not None:
            self.payload.write_text(text, encoding="utf-8")
        return self.call("nginx_site", step=step, path=path, payload=self.send(self.payload))
