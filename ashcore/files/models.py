"""Reads a document into a pydantic model."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

from ashcore.files.documents import Document
from ashcore.files.validation import validated, with_known_keys

M = TypeVar("M", bound=BaseModel)


class Model(BaseModel):
    """A frozen pydantic model that matches keys in any letter case and refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        return with_known_keys(keys, data)


def validate(model: type[M], document: Document) -> M:
    """Return the document's data as a `model`, or raise InputError listing each problem."""
    return validated(model.model_validate, document)
