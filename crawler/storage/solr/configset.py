"""Builds the configset that every collection uses. It needs no Solr module."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from crawler.config.fields import FIELDS
from crawler.storage.solr.folding import mapping_file

_FILES = Path(__file__).with_name("conf")


@dataclass(frozen=True)
class Configset:
    name: str
    """Carries a hash of the files, so an upgrade never changes the analysis under an existing collection."""
    archive: bytes


@cache
def configset() -> Configset:
    files = {path.name: path.read_text(encoding="utf-8") for path in _FILES.glob("[a-z]*")}
    for name in ("schema.xml", "solrconfig.xml"):
        files[name] = jinja2.Template(files.pop(f"{name}.j2"), trim_blocks=True).render(fields=FIELDS)
    files["folding.txt"] = mapping_file()
    digest, archive = hashlib.sha256(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, text in sorted(files.items()):
            digest.update(f"{name}\0{text}\0".encode())
            zipped.writestr(name, text)
    return Configset(f"freshcrawl-{digest.hexdigest()[:12]}", archive.getvalue())
