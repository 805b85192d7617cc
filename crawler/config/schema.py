"""JSON Schemas of region and site files, for editors. `python -m crawler.config.schema docs` writes them."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crawler.config import blocks, rules, scalars, scrapy_settings, session, site_file, starts
from crawler.config.fields import STANDARD
from crawler.config.preset import preset_names
from crawler.config.reader import Key
from crawler.config.region_file import REGION_KEYS, SHARED_KEYS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_VARIABLE: Schema = {"type": "string", "pattern": r"\$\{"}
_PAIRS: Schema = {"type": "object", "additionalProperties": _SCALAR}
_CHAIN: Schema = {"$ref": "#/definitions/chain"}
_REQUEST: dict[str, Schema] = {
    "url": _TEXT,
    "method": {"enum": list(starts.METHODS)},
    "json": {"type": ["object", "array", "string"]},
    "form": {"type": ["object", "string"]},
    "headers": _PAIRS,
}


def _either(*options: Schema) -> Schema:
    return {"anyOf": list(options)}


def _one_or_many(item: Schema) -> Schema:
    return _either(item, {"type": "array", "items": item})


def _closed(properties: Mapping[str, Schema]) -> Schema:
    return {"type": "object", "properties": dict(properties), "additionalProperties": False}


def _described(abouts: Mapping[str, str], shapes: Mapping[str, Schema]) -> dict[str, Schema]:
    """A key may be left empty, which gives its default."""
    return {
        name: {"description": about, **_either(*shapes[name].get("anyOf", [shapes[name]]), {"type": "null"})}
        for name, about in abouts.items()
    }


def _properties(keys: Mapping[str, Key]) -> dict[str, Schema]:
    return _described(
        {name: key.about for name, key in keys.items()}, {name: _shape(key) for name, key in keys.items()}
    )


def _shape(key: Key) -> Schema:
    read = key.read
    if isinstance(read, scalars.Whole):
        return _either({"type": "integer", "minimum": read.least, "maximum": read.most}, _VARIABLE)
    if isinstance(read, scalars.Choice):
        return {"enum": list(read.options())}
    if isinstance(read, scalars.Shaped):
        return _either({"type": "string", "pattern": f"^{read.shape}$"}, _VARIABLE)
    if read is blocks.next_page:
        return _either(_CHAIN, _closed(_properties(blocks.PAGING_KEYS)))
    if read is blocks.split:
        return _closed(_properties(blocks.SPLIT_KEYS))
    if key is blocks.FRONTPAGE_KEYS["fetch"]:
        return _either(_CHAIN, _closed(_described(starts.REQUEST_KEYS, _REQUEST | {"url": _CHAIN})))
    duration = {"type": "string", "pattern": r"^(0|([0-9.]+ ?[A-Za-z]+ ?)+)$", "examples": ["30s", "10m", "3h", "1d"]}
    field = _either(_CHAIN, {"type": "null"})
    shapes: dict[object, Schema] = {
        scalars.flag: _either({"type": "boolean"}, _VARIABLE),
        scalars.duration: _either(duration, {"const": 0}, _VARIABLE),
        scalars.duration_or_auto: _either(duration, {"const": 0}, {"const": "auto"}, _VARIABLE),
        scalars.share: _either(
            {"type": "number", "minimum": 0, "maximum": 1}, {"type": "string", "pattern": "^[0-9.]+ ?%$"}, _VARIABLE
        ),
        scalars.duration_or_never: _either(duration, {"const": 0}, {"const": "never"}, _VARIABLE),
        scalars.size: {"type": ["string", "integer"], "examples": ["10MB"]},
        rules.literal: _SCALAR,
        rules.chain: _CHAIN,
        rules.statuses: _one_or_many({"type": "integer", "minimum": 200, "maximum": 599}),
        rules.fields: {
            "type": "object",
            "properties": dict.fromkeys(STANDARD, field),
            "propertyNames": {"pattern": f"^{rules.FIELD_NAME}$"},
            "additionalProperties": field,
        },
        starts.headers: _PAIRS,
        scrapy_settings.read_settings: {"type": "object"},
        starts.cookies: _either(_PAIRS, _TEXT),
        **dict.fromkeys((scalars.texts, scalars.words, rules.selectors, site_file.hosts), _one_or_many(_TEXT)),
    }
    return shapes.get(read, _TEXT)


def _document(title: str, body: Schema) -> Schema:
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **body}


def region_schema() -> Schema:
    return _document("freshcrawl region.yaml", _closed(_properties(REGION_KEYS | SHARED_KEYS)))


def site_schema() -> Schema:
    take = _either(_CHAIN, _closed(_described(session.TAKE_KEYS, dict.fromkeys(session.TAKE_KEYS, _TEXT))))
    step = _described(session.SESSION_KEYS, _REQUEST | {"take": {"type": "object", "additionalProperties": take}})
    structure = {
        "start": _one_or_many(
            _either(_TEXT, _closed(_described(starts.REQUEST_KEYS, _REQUEST)) | {"required": ["url"]})
        ),
        "vars": {"type": "object", "additionalProperties": _one_or_many(_SCALAR)},
        "frontpage": _either(_closed(_properties(blocks.FRONTPAGE_KEYS)), _TEXT),
        "linkpage": _either(_closed(_properties(blocks.LINKPAGE_KEYS)), _TEXT, {"type": "boolean"}),
        "session": _one_or_many(_either(_TEXT, _closed(step) | {"required": ["url"]})),
        "spider": _TEXT,
        "fields": {"type": "object", "additionalProperties": _CHAIN},
        "preset": {"enum": list(preset_names())},
        "board": _SCALAR,
        "base_url": _TEXT,
    }
    chain = _either(_TEXT, _closed(_properties(rules.RULE_KEYS)), {"type": "array", "items": _CHAIN})
    body = _closed(_described(site_file.STRUCTURE_KEYS, structure) | _properties(site_file.SITE_KEYS))
    body["properties"]["system"] = {"type": "object", "description": "Only in a preset's own file: how it is known."}
    return _document("freshcrawl site definition", body | {"definitions": {"chain": chain}})


def schema_files() -> dict[str, str]:
    schemas = {"region.schema.json": region_schema(), "site.schema.json": site_schema()}
    return {name: json.dumps(schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in schema_files().items():
        Path(sys.argv[1], name).write_text(text)
