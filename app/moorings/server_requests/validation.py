"""Checks a question or an answer against the protocol's shape for it."""

from typing import TypeVar

import mcp_types as types
from pydantic import BaseModel, ValidationError

from moorings.base.jsontypes import JsonObject
from moorings.connections.state import refusal

ShapeT = TypeVar("ShapeT", bound=BaseModel)


def checked(shape: type[ShapeT], value: JsonObject, what: str) -> ShapeT:
    try:
        return shape.model_validate(value, by_name=False)
    except ValidationError as error:
        place = str(error.errors()[0]["loc"][0]) if error.errors()[0]["loc"] else "it"
        raise refusal(f"{what} is not valid: see “{place}”.", types.INVALID_PARAMS) from None
