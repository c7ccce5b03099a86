"""life/: entities in PARA folders, each with summary.md and items.json."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable

from ..core import Json, clock, files, jsonfile, walls, workspace
from ..core.entry import DUE, PRIVATE, Entry, Layer, Source, place_of
from ..core.errors import NoRecord, UnreadableFile, UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import edit_json, edit_markdown, markdown
from ..language import date_parts, folding

_MEMBERS = (
    "items facts id fact text category timestamp status supersededBy lastAccessed accessCount"
)
LAYER = Layer("fact", echoed=True, records=True, named=True, members=_MEMBERS)
KINDS = ("projects", "areas", "resources", "archives")
_FILES = ("summary.md", "items.json")
_HALF_LIFE_DAYS = 30


def sources(ws: Workspace) -> list[Source]:
    top = len(ws.root)
    return [
        _source(ws, path)
        for kind in KINDS
        for path in files.walk(ws.path("life/" + kind), lambda p: "/." in p[top:], ws.skip)
        if (name := os.path.basename(path)).startswith(("summary", "items"))
        if name in _FILES or workspace.twin_of(name) in _FILES
    ]


def entity_of(source: Source) -> str:
    return os.path.dirname(source.path).removeprefix("life/")


def entities(ws: Workspace) -> list[str]:
    return sorted({entity_of(source) for source in sources(ws)})


def is_shown(ws: Workspace, caller: Caller, entity: str) -> bool:
    """An entity's path is behind the same walls as its facts. With none, it is private."""
    stored = markdown.read(ws, items_source(ws, entity))
    return bool(walls.visible(caller, stored)) if stored else walls.opens(caller, PRIVATE)


def resolve(ws: Workspace, caller: Caller, name: str, may_be_new: bool) -> str:
    """Turn a path such as areas/people/sam, or a unique name, into an entity's path."""
    parts = [folding.slug(part, "") for part in name.strip("/").removeprefix("life/").split("/")]
    matches = [
        entity
        for entity in entities(ws)
        if [folding.slug(part, "") for part in entity.split("/")][-len(parts) :] == parts
        and (entity.count("/") < len(parts) or is_shown(ws, caller, entity))
    ]
    if len(matches) > 1:
        raise UsageError(f"{name!r} could be {' or '.join(matches)}; give the path")
    if matches:
        return matches[0]
    if not may_be_new:
        raise NoRecord(f"no entity {name!r}; mem-bridge fact list shows them")
    if parts[0] not in KINDS or len(parts) < 2 or not all(parts) or files.SECRETS in parts:
        raise UsageError(
            f"no entity {name!r}; give a new one a path under {', '.join(KINDS)}, "
            f"such as areas/people/{parts[-1] or 'name'}"
        )
    return "/".join(parts)


def items_source(ws: Workspace, entity: str) -> Source:
    return _source(ws, ws.path(f"life/{entity}/items.json"))


def importance(record: Json, today: str) -> float:
    """Rises with use, and halves with each month of disuse."""
    used = _when(record.get("lastAccessed") or record.get("timestamp"))[0]
    idle = max(clock.days_between(used, today), 0) if used else 365
    return float((1 + _uses(record)) ** 0.5 * 0.5 ** (idle / _HALF_LIFE_DAYS))


def entries(ws: Workspace, entity: str) -> list[Entry]:
    """Return an entry for each record, in the file's order."""
    source = items_source(ws, entity)
    if not os.path.exists(source.file):
        return []
    return _all_entries(source, files.read_text(source.file, ws.not_utf8))


def name_of(fact: Entry) -> str:
    """Return what `--replaces` takes for a fact: its id, or its address if it has none."""
    return (fact.marked("id") or [fact.address])[0]


def add(
    ws: Workspace, entity: str, text: str, category: str, marks: tuple[str, ...], names: list[str]
) -> tuple[Entry, list[Entry]]:
    """Store a fact in place of those named, and return it and them. The entity may be new.

    A fact that is already active is not stored twice, so it can be sent again with `names`.
    """

    def change(stored: list[Json]) -> list[int]:
        known = entries(ws, entity)
        old = list(dict.fromkeys(_replaceable(known, name, entity) for name in names))
        here = (i for i, fact in enumerate(known) if fact.place == place_of(marks))
        twins = (i for i in here if stored[i].get("fact") == text and _is_active(stored[i]))
        new = next((i for i in twins if i not in old), len(stored))
        if new == len(stored):
            inherited = stored[old[0]].get("category") if old else None
            record = {
                "id": None,
                "fact": text,
                "category": category or inherited or "general",
                "timestamp": ws.stamp,
                "status": "active",
                "supersededBy": None,
                "lastAccessed": ws.today,
                "accessCount": 0,
            }
            stored.append(record)
        stored[new]["id"] = stored[new].get("id") or _next_id(stored, os.path.basename(entity))
        if any(mark.startswith(DUE) for mark in marks):  # new days take the place of all the old
            stored[new] = {k: v for k, v in stored[new].items() if k not in ("every", "until")}
        stored[new].update(edit_json.as_members(marks))
        for i in old:
            stored[i].update(status="superseded", supersededBy=stored[new]["id"])
        return [new, *old]

    with ws.writing():
        new, *old = _update(ws, items_source(ws, entity), change)
        _register(ws, entity)
        found = entries(ws, entity)
    return found[new], [found[i] for i in old]


def named(ws: Workspace, entity: str, names: list[str]) -> list[Entry]:
    known = entries(ws, entity) if names else []
    return [known[_replaceable(known, name, entity)] for name in names]


def retire(ws: Workspace, replaced: list[Entry]) -> None:
    """Mark the facts among some entries as superseded, by something that is not a fact."""
    for fact in replaced:
        if fact.layer is LAYER and fact.path.endswith(".json") and not fact.replaced:
            _set(ws, fact, status="superseded")


def reinstate(ws: Workspace, replaced: list[Entry], successor: Entry | None) -> None:
    """Make the facts among some entries active again, or else hand them to another successor."""
    heir = successor.marked("id") if successor else []
    for fact in (entry for entry in replaced if entry.layer is LAYER and entry.replaced):
        is_linked = heir and successor and successor.path == fact.path
        status = "superseded" if successor else "active"
        _set(ws, fact, status=status, supersededBy=heir[0] if is_linked else None)


def shared_ids(source: Source, text: str) -> list[str]:
    """Return the ids that several facts of a file have."""
    ids = Counter(name for fact in _all_entries(source, text) for name in fact.marked("id"))
    return [name for name, holders in ids.items() if holders > 1]


def joined(
    source: Source, versions: list[Json], corrections: Callable[[list[Entry]], list[Entry]]
) -> Json:
    """Return every fact of several versions once, with an id of its own.

    Two machines give out the same next id, so only the log's `corrections` tell which was meant.
    """
    found: dict[str, Json] = {}
    holders: dict[str, list[Json]] = {}
    for record in (r for version in versions for r in _records(version, source.path)[1]):
        name = f"{record.get('timestamp')} {_said(record) or record}"
        kept = found.setdefault(name, dict(record))
        holders.setdefault(str(record.get("id")), []).append(kept)
        kept.update({key: value for key, value in record.items() if key not in kept})
        if _is_active(kept) and not _is_active(record):
            kept.update(status="superseded", supersededBy=record.get("supersededBy"))
        if _uses(record) > _uses(kept):
            kept.update({k: record[k] for k in ("accessCount", "lastAccessed") if k in record})
    stored, taken = list(found.values()), set()
    newest, entity = stored, os.path.basename(entity_of(source))
    for record in (each for each in stored if each.get("id") not in (None, "")):
        if str(record["id"]) in taken:
            record["id"], newest = _next_id(newest, entity), [record]
        taken.add(str(record["id"]))
    for record in (each for each in stored if each.get("supersededBy")):
        meant = {entry.identity for entry in corrections([_entry(source, 0, 0, record)])}
        heirs = [r for r in holders.get(str(record["supersededBy"]), []) if r is not record]
        heirs.sort(key=lambda heir: _entry(source, 0, 0, heir).identity not in meant)
        record["supersededBy"] = heirs[0].get("id") if heirs else record["supersededBy"]
    key = _records(versions[0], source.path)[0]
    wrappers = (version for version in reversed(versions) if isinstance(version, dict))
    others = {k: v for each in wrappers for k, v in each.items() if k not in ("items", "facts")}
    return others | {key or "items": stored} if key or others else stored


def count_uses(ws: Workspace, source: Source, uses: dict[str, tuple[int, str]]) -> None:
    """Add to the use counts. `uses` gives, for each digest, how many and the day of the last."""

    def change(stored: list[Json]) -> None:
        for record in stored:
            if use := uses.get(_entry(source, 0, 0, record).digest):
                record["accessCount"] = _uses(record) + use[0]
                record["lastAccessed"] = max(str(record.get("lastAccessed") or ""), use[1])

    if uses:
        _update(ws, source, change)


def _said(record: Json) -> str:
    return str(record.get("fact") or record.get("text") or "")


def _is_active(record: Json) -> bool:
    return str(record.get("status")).lower() != "superseded" and not record.get("supersededBy")


def _source(ws: Workspace, path: str) -> Source:
    name = os.path.basename(os.path.dirname(path)).replace("-", " ")
    return Source(ws, path, LAYER, _entries if path.endswith(".json") else None, name=name)


def _set(ws: Workspace, fact: Entry, **members: Json) -> None:
    """Change a fact's record. It is known by what it says, since ids may be missing or shared."""
    source = _source(ws, ws.path(fact.path))

    def change(stored: list[Json]) -> None:
        for record in stored:
            if _entry(source, 0, 0, record).digest == fact.digest:
                record.update(members)

    _update(ws, source, change)


def _uses(record: Json) -> int:
    count = str(record.get("accessCount"))
    return int(count) if count.isdecimal() else 0


def _update(ws: Workspace, source: Source, change: Callable[[list[Json]], Json]) -> Json:
    with ws.writing():
        return edit_json.update(source.file, [], lambda it: change(_records(it, source.path)[1]))


def _records(value: Json, path: str) -> tuple[str | None, list[Json]]:
    """People keep a bare list, or one under `items` or `facts`. Return the key and the list."""
    key = next((k for k in ("items", "facts") if isinstance(value, dict) and k in value), None)
    stored = value[key] if key else value
    if not isinstance(stored, list) or not all(isinstance(record, dict) for record in stored):
        raise UnreadableFile(path, 'not a list of facts, bare or under "items" or "facts"')
    return key, stored


def _replaceable(known: list[Entry], name: str, entity: str) -> int:
    found = [i for i, fact in enumerate(known) if name in (name_of(fact), fact.address)]
    active = [i for i in found if not known[i].replaced]
    if not found:
        raise UsageError(f"{entity} has no fact {name!r}; see mem-bridge fact list {entity}")
    if not active:
        raise UsageError(f"{name} is already replaced; see mem-bridge fact list {entity}")
    if active[1:]:
        raise UsageError(f"several facts are {name}; run memcheck --fix to give each its own id")
    return active[0]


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
        return edit_markdown.add_item(
            text or "# Index\n", lambda name: kind in name.lower(), kind.title(), link
        )

    files.rewrite(ws.path("life/index.md"), listed)


def _entries(source: Source, text: str) -> list[Entry]:
    return [entry for entry in _all_entries(source, text) if entry.text]


def _all_entries(source: Source, text: str) -> list[Entry]:
    key = _records(jsonfile.parse(text, source.path), source.path)[0]
    found = [_entry(source, *each) for each in edit_json.records(text, key)]
    by_id: dict[str, Entry | None] = {}
    for entry in found:
        for name in entry.marked("id"):  # an id that is shared names nothing
            by_id[name] = None if name in by_id else entry
    for entry in found:
        entry.successor = by_id.get(str(entry.record.get("supersededBy")))
    return found


def _when(stamp: Json) -> tuple[str, str]:
    """Return the day and time of a stamp, which may have been typed by hand."""
    day, time = clock.day_and_time(stamp)
    day = day or date_parts.split_day(str(stamp))[0] or date_parts.spelled_day(str(stamp).strip())
    return day, time


def _entry(source: Source, line: int, end: int, record: Json) -> Entry:
    said = _said(record)
    marks = (f"id:{record['id']}",) if record.get("id") not in (None, "") else ()
    entry = Entry(source, line, end, said, *_when(record.get("timestamp")), (source.name,), marks)
    entry.marks += edit_json.as_marks(record)
    entry.subject = "" if source.name.lower() in said.lower() else source.name
    entry.record, entry.replaced = record, not _is_active(record)
    return entry
