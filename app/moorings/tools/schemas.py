"""Makes what we list acceptable to apps and their models' APIs, one of which refuses all for one.

docs/reference/gateway.md lists each repair, and who needs it. What needs none is not copied.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from moorings.base.jsontypes import JsonObject, as_list, as_object

Fits = Callable[[Any], bool]


def _is(*kinds: type) -> Fits:
    return lambda value: type(value) in kinds


def _list_of(fits: Fits) -> Fits:
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _map_of(fits: Fits) -> Fits:
    return lambda value: isinstance(value, dict) and all(map(fits, value.values()))


def _having(required: str = "", /, **fields: Fits) -> Fits:
    return lambda value: (
        isinstance(value, dict)
        and (not required or required in value)
        and all(fits(value[key]) for key, fits in fields.items() if key in value)
    )


def _each(keys: str, fits: Fits) -> dict[str, Fits]:
    return dict.fromkeys(keys.split(), fits)


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def is_strict(value: Any) -> bool:
    """JSON has no infinity and no NaN."""
    if isinstance(value, dict | list):
        return all(map(is_strict, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


def _is_time(value: Any) -> bool:
    form = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
    try:
        return bool(re.fullmatch(form, value, re.ASCII) and datetime.fromisoformat(value))
    except (TypeError, ValueError):
        return False


_text, _flag, _schema = _is(str), _is(bool), _is(dict, bool)
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_TYPE_NAMES = {"int": "integer", "float": "number", "str": "string", "bool": "boolean"}
_TYPE_NAMES |= {"list": "array", "dict": "object", **{each: each for each in _TYPES}}
_ONE = "items additionalItems additionalProperties unevaluatedProperties unevaluatedItems"
_ONE += " propertyNames contains not if then else"
_LISTS, _MAPS = "allOf anyOf oneOf prefixItems", "properties patternProperties $defs definitions"
_KEYWORDS: dict[str, Fits] = {
    **_each(_ONE, _schema),
    **_each(_LISTS, lambda value: bool(value) and _list_of(_schema)(value)),
    **_each(_MAPS, _is(dict)),
    **_each("title description format pattern $ref $schema $comment", _text),
    **_each("contentEncoding contentMediaType", _text),
    **_each("minimum maximum exclusiveMinimum exclusiveMaximum", _is_number),
    **_each("uniqueItems readOnly writeOnly deprecated", _flag),
    **_each(
        "minLength maxLength minItems maxItems minProperties maxProperties",
        lambda value: _is_number(value) and value >= 0 and value == int(value),
    ),
    **_each("default const", is_strict),
    "multipleOf": lambda value: _is_number(value) and value > 0,
    "required": lambda value: _list_of(_text)(value) and len(set(value)) == len(value),
    "enum": lambda value: bool(value) and _list_of(is_strict)(value),
    "examples": _list_of(is_strict),
    "type": lambda value: (
        value in _TYPES
        or (bool(value) and _list_of(_TYPES.__contains__)(value) and len(set(value)) == len(value))
    ),
}
# An output schema with one of these is dropped. `_is()` fits nothing, as no model needs those.
_INPUT_KEYWORDS = _KEYWORDS | {
    **_each("$id $anchor $dynamicAnchor $dynamicRef $recursiveRef $recursiveAnchor", _is()),
    **_each("minContains maxContains", _KEYWORDS["minItems"]),
    **_each("dependencies dependentRequired", _map_of(_KEYWORDS["required"])),
    **_each("dependentSchemas contentSchema $vocabulary", _is()),
}
_PARTS = {key: kind for kind in (_ONE, _LISTS, _MAPS) for key in kind.split()}
_POINTER = re.compile(
    r"#(/(\$defs|definitions|properties)/[^/]+|/items|/additionalProperties|/(any|all|one)Of/\d+)*"
)
_ARGUMENT = re.compile(r"[A-Za-z0-9_.-]{1,64}")
# The part of a regular expression that means the same to JavaScript in its Unicode mode.
_ESCAPE = r"\\[dDwWsStnr^$\\.*+?()[\]{}|/]"
_PORTABLE = re.compile(
    rf"(?:(?:[^\\^$*+?([\]{{}}|]|{_ESCAPE}|\[(?:[^\\[\]]|{_ESCAPE}|\\-)++\])"
    r"(?:(?:[*+?]|\{\d{1,4}(?:,\d{0,4})?\})\??)?+|\((?:\?:)?|[|^$])*+"
)
_icon = _having(
    "src",
    src=_text,
    mimeType=_text,
    sizes=_list_of(_text),
    theme=("light", "dark").__contains__,
)
_COMMON = {
    **_each("title description mimeType", _text),
    "icons": _list_of(_icon),
    "_meta": _is(dict),
}
_OF_A_TOOL = _COMMON | {"annotations": _having(title=_text)}
_OF_A_RESOURCE = _COMMON | {
    "size": _is_number,
    "annotations": _having(
        audience=_list_of(("user", "assistant").__contains__),
        priority=lambda value: _is_number(value) and 0 <= value <= 1,
        lastModified=_is_time,
    ),
}
_OF_AN_ARGUMENT = {**_each("title description", _text), "required": _flag}


@dataclass
class Repaired:
    definition: JsonObject
    renamed: dict[str, str] = field(default_factory=dict)  # the server's name for each argument
    notes: list[str] = field(default_factory=list)  # each follows “Moorings”


def tool_for_apps(definition: JsonObject) -> Repaired:
    """`definition` has been through `definitions.repair`."""
    given = definition["inputSchema"]
    schema = _repaired(given, given)
    notes = ["corrected its schema"] if schema is not given else []
    schema = _without(schema, "not", "enum", "const")
    if renamed := _new_names(schema.get("properties", {})):
        new = {theirs: ours for ours, theirs in renamed.items()}
        properties = {new.get(k, k): v for k, v in schema["properties"].items()}
        schema = schema | {"properties": properties}
        if "required" in schema:
            schema["required"] = [new.get(each, each) for each in schema["required"]]
        notes.append(f"renamed its arguments {', '.join(new)}, and gives the server its own names")
    parts = {"inputSchema": schema}
    if (output := definition.get("outputSchema")) is not None and _compiles(output, output):
        parts["outputSchema"] = _without(output, "$schema")
    tool = _fitting(_without(definition, "inputSchema", "outputSchema"), _OF_A_TOOL) | parts
    is_same = len(tool) == len(definition) and all(tool[k] is definition[k] for k in tool)
    return Repaired(definition if is_same else tool, renamed, notes)


def resource_for_apps(resource: JsonObject) -> JsonObject:
    return _fitting(resource, _OF_A_RESOURCE)


def prompt_for_apps(prompt: JsonObject) -> JsonObject:
    prompt = _fitting(prompt, _COMMON | {"arguments": _is(list)})
    named = filter(_having("name", name=_text), prompt.get("arguments", ()))
    arguments = [_fitting(each, _OF_AN_ARGUMENT) for each in named]
    return prompt | {"arguments": arguments} if "arguments" in prompt else prompt


def _fitting(item: JsonObject, fields: dict[str, Fits]) -> JsonObject:
    return {k: v for k, v in item.items() if (k not in fields or fields[k](v)) and is_strict(v)}


def _without(item: JsonObject, *keys: str) -> JsonObject:
    return {k: v for k, v in item.items() if k not in keys} if item.keys() & keys else item


def _repaired(given: Any, root: JsonObject) -> Any:
    """Valid as JSON Schema 2020-12. It may accept more than before, and the server still checks."""
    if not isinstance(given, dict):
        return given if isinstance(given, bool) else {}
    schema = {}
    for key, value in _in_2020_terms(given).items():
        if not _INPUT_KEYWORDS.get(key, is_strict)(value) or (
            key == "$ref" and not _leads(value, root)
        ):
            continue
        if (kind := _PARTS.get(key)) is _ONE:
            value = _repaired(value, root)
        elif kind is _LISTS:
            value = [_repaired(each, root) for each in value]
        elif kind is _MAPS:
            value = {name: _repaired(each, root) for name, each in value.items()}
        schema[key] = value
    if "items" not in schema and "array" in (schema.get("type"), *as_list(schema.get("type"))):
        schema["items"] = {}
    if "properties" in schema or given is root:
        for name in schema.get("required", ()):
            if name not in schema.get("properties", ()):
                schema["properties"] = schema.get("properties", {}) | {name: {}}
    return given if schema == given else schema


def _in_2020_terms(given: JsonObject) -> JsonObject:
    schema = dict(given)
    if isinstance(kind := schema.get("type"), str):
        schema["type"] = _TYPE_NAMES.get(kind.lower())
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema["items"]
        schema["items"] = schema.pop("additionalItems", {})
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if schema.get(flag) is True:
            schema[flag] = schema.pop(bound, None)
    if _list_of(_text)(schema.get("required")):
        schema["required"] = list(dict.fromkeys(schema["required"]))
    return schema


def _leads(reference: Any, root: JsonObject) -> bool:
    """Whether a `$ref` ends at a schema inside this one."""
    for _ in range(20):
        if not (isinstance(reference, str) and _POINTER.fullmatch(reference)):
            return False
        target: Any = root
        for step in reference.split("/")[1:]:
            step = unquote(step).replace("~1", "/").replace("~0", "~")
            places = dict(zip(map(str, range(len(as_list(target)))), as_list(target), strict=True))
            target = (places or as_object(target)).get(step)
        if not isinstance(target, dict) or "$ref" not in target:
            return _schema(target)
        reference = target["$ref"]
    return False


def _compiles(schema: Any, root: JsonObject) -> bool:
    """Whether the TypeScript SDK's validator is sure to take an output schema."""
    if not isinstance(schema, dict):
        return isinstance(schema, bool)
    for key, value in schema.items():
        if not _KEYWORDS.get(key, is_strict if key.startswith("x-") else _is())(value):
            return False
        kind = _PARTS.get(key)
        parts = [value] if kind is _ONE else value if kind is _LISTS else []
        parts = list(value.values()) if kind is _MAPS else parts
        patterns = [value] if key == "pattern" else value if key == "patternProperties" else ()
        if not (all(_compiles(e, root) for e in parts) and all(map(_is_portable, patterns))):
            return False
    if schema is root and not all(map(_is(dict), schema.get("properties", {}).values())):
        return False
    reference = schema.get("$ref", "#")
    return "$ref" not in schema or (_leads(reference, root) and "%" not in reference)


def _is_portable(pattern: str) -> bool:
    try:
        return bool(
            _PORTABLE.fullmatch(pattern)
            and not re.search(r"--|&&|~~|\|\|", pattern)
            and re.compile(pattern)
        )
    except (re.error, RecursionError):
        return False


def _new_names(properties: JsonObject) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for name in properties:
        if not _ARGUMENT.fullmatch(name):
            words = re.sub(r"<=?|>=?", lambda m: "_lt" if "<" in m[0] else "_gt", name)
            stem = re.sub(r"[^A-Za-z0-9_.-]+", "_", words).strip("_")[:60] or "argument"
            numbered = (f"{stem}_{n}" if n > 1 else stem for n in range(1, len(properties) + 2))
            renamed[next(e for e in numbered if e not in properties and e not in renamed)] = name
    return renamed
