"""life/: entities in PARA folders, each with summary.md and items.json."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from ..core import clock, files, jsonfile
from ..core.entry import Entry
from ..core.errors import NoRecord, UnreadableFile, UsageError
from ..core.hints import Json
from ..core.source import Layer, Source
from ..core.workspace import Workspace
from ..formats import json_layout, markdown, sections
from ..language import folding

LAYER = Layer("fact", echoed=True, records=True, named=True)
KINDS = ("projects", "areas", "resources", "archives")
_HALF_LIFE_DAYS = 30


def sources(ws: Workspace) -> list[Source]:
    found = []
    for kind in KINDS:
        for path in files.walk(
            ws.path("life/" + kind), lambda path: "/." in path[len(ws.root) :], ws.skip
        ):
            if os.path.basename(path) in ("summary.md", "items.json"):
                found.append(_source(ws, path))
    return found


def entity_of(source: Source) -> str:
    return os.path.dirname(source.path).removeprefix("life/")


def resolve(ws: Workspace, name: str, may_be_new: bool) -> str:
    """Turn a path such as areas/people/sam, or a unique name, into an entity's path."""
    parts = [folding.slug(part, "") for part in name.strip("/").removeprefix("life/").split("/")]
    known = sorted({entity_of(source) for source in sources(ws)})
    matches = [
        entity
        for entity in known
        if [folding.slug(part, "") for part in entity.split("/")][-len(parts) :] == parts
    ]
    if len(matches) > 1:
        raise UsageError(f"{name!r} could be {' or '.join(matches)}; give the path")
    if matches:
        return matches[0]
    if not may_be_new:
        raise NoRecord(f"no entity {name!r}; life/index.md lists them")
    if parts[0] not in KINDS or len(parts) < 2 or not all(parts) or files.SECRETS in parts:
        raise UsageError(
            f"no entity {name!r}; give a new one a path under {', '.join(KINDS)}, "
            f"such as areas/people/{parts[-1] or 'name'}"
        )
    return "/".join(parts)


def items_source(ws: Workspace, entity: str) -> Source:
    return _source(ws, ws.path(f"life/{entity}/items.json"))


def records(ws: Workspace, entity: str) -> list[Json]:
    source = items_source(ws, entity)
    return _records(jsonfile.load(source.file, []), source.path)[1]


def summary(ws: Workspace, entity: str) -> str:
    return files.read_text(ws.path(f"life/{entity}/summary.md")).strip()


def is_active(record: Json) -> bool:
    return str(record.get("status")).lower() != "superseded" and not record.get("supersededBy")


def importance(record: Json, today: str) -> float:
    """Rises with use, and halves with each month of disuse."""
    used = clock.day_and_time(record.get("lastAccessed") or record.get("timestamp"))[0]
    idle = max(clock.days_between(used, today), 0) if used else 365
    return float((1 + _uses(record)) ** 0.5 * 0.5 ** (idle / _HALF_LIFE_DAYS))


def add(ws: Workspace, entity: str, text: str, category: str, replaces: str) -> Json:
    """Store a fact, creating its entity if need be, and return its record.

    A fact that is already active is not stored twice, so it can be sent again with `replaces`.
    """
    results = []

    def change(stored: list[Json]) -> None:
        old = _replaceable(stored, replaces, entity) if replaces else {}
        twins = (r for r in stored if r is not old and r.get("fact") == text and r.get("id"))
        if not (record := next(filter(is_active, twins), None)):
            record = {
                "id": _next_id(stored, os.path.basename(entity)),
                "fact": text,
                "category": category or old.get("category") or "general",
                "timestamp": ws.now.isoformat(timespec="seconds"),
                "status": "active",
                "supersededBy": None,
                "lastAccessed": ws.today,
                "accessCount": 0,
            }
            stored.append(record)
        old.update(status="superseded", supersededBy=record["id"])
        results.append(record)

    with ws.writing():
        _update(ws, entity, change)
        _register(ws, entity)
    return results[-1]


def retire(ws: Workspace, fact: Entry) -> None:
    """Mark a fact as superseded by something that is not a fact."""

    def change(stored: list[Json]) -> None:
        for record in stored:
            if str(record.get("id")) in fact.marked("id"):
                record["status"] = "superseded"

    _update(ws, entity_of(_source(ws, ws.path(fact.path))), change)


def count_uses(ws: Workspace, entity: str, uses: dict[str, tuple[int, str]]) -> None:
    """Add to the use counts. `uses` gives, for each id, how many and the day of the last."""

    def change(stored: list[Json]) -> None:
        for record in stored:
            if use := uses.get(str(record.get("id"))):
                record["accessCount"] = _uses(record) + use[0]
                record["lastAccessed"] = max(str(record.get("lastAccessed") or ""), use[1])

    if uses:
        _update(ws, entity, change)


def _source(ws: Workspace, path: str) -> Source:
    name = os.path.basename(os.path.dirname(path)).replace("-", " ")
    return Source(ws, path, LAYER, _entries if path.endswith(".json") else None, name=name)


def _uses(record: Json) -> int:
    count = str(record.get("accessCount"))
    return int(count) if count.isdecimal() else 0


def _update(ws: Workspace, entity: str, change: Callable[[list[Json]], None]) -> None:
    source = items_source(ws, entity)
    with ws.writing():
        json_layout.update(source.file, [], lambda value: change(_records(value, source.path)[1]))


def _records(value: Json, path: str) -> tuple[str | None, list[Json]]:
    """People keep a bare list, or one under `items` or `facts`. Return the key and the list."""
    key = next((k for k in ("items", "facts") if isinstance(value, dict) and k in value), None)
    stored = value[key] if key else value
    if not isinstance(stored, list) or not all(isinstance(record, dict) for record in stored):
        raise UnreadableFile(path, 'not a list of facts, bare or under "items" or "facts"')
    return key, stored


def _replaceable(stored: list[Json], name: str, entity: str) -> Json:
    old = next((record for record in stored if str(record.get("id")) == name), None)
    if old is None:
        raise UsageError(f"{entity} has no fact {name!r}; see mem-bridge fact list {entity}")
    if not is_active(old):
        raise UsageError(f"{name} is already replaced; see mem-bridge fact list {entity}")
    return old


def _next_id(stored: list[Json], name: str) -> str:
    names = " ".join(f"{record.get('id')} {record.get('supersededBy')}" for record in stored)
    numbers = [int(number) for number in re.findall(r"-(\d{1,9})(?= |$)", names)]
    return f"{name}-{max(numbers, default=0) + 1:03}"


def _register(ws: Workspace, entity: str) -> None:
    kind, title = entity.partition("/")[0], os.path.basename(entity).replace("-", " ").title()
    files.create(ws.path(f"life/{entity}/summary.md"), f"# {title}\n")

    def listed(text: str) -> str:
        if f"{entity}/" in text:
            return text
        link = markdown.item(f"[{title}]({entity}/summary.md)")
        return sections.add(
            text or "# Index\n", lambda name: kind in name.lower(), kind.title(), link
        )

    files.rewrite(ws.path("life/index.md"), listed)


def _entries(source: Source, text: str) -> list[Entry]:
    key = _records(jsonfile.parse(text, source.path), source.path)[0]
    found = []
    for line, end, record in json_layout.records(text, key):
        said = str(record.get("fact") or record.get("text") or "")
        when = clock.day_and_time(record.get("timestamp"))
        marks = (f"id:{record.get('id')}",)
        entry = Entry(source, line, end, said, *when, (source.name,), marks)
        entry.subject = "" if source.name.lower() in said.lower() else source.name
        entry.replaced = not is_active(record)
        found.append((entry, record))
    by_id = {str(record.get("id")): entry for entry, record in found if record.get("id")}
    for entry, record in found:
        entry.successor = by_id.get(str(record.get("supersededBy")))
    return [entry for entry, _ in found if entry.text]
