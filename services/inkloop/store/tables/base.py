"""The kinds of column that the records share."""

import secrets
import time
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, Enum, ForeignKey, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column


def new_id() -> str:
    """Never all digits, so that a page's id cannot be taken for its number."""
    return secrets.choice("abcdef") + secrets.token_hex(8)[1:]


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
Now = Annotated[float, mapped_column(default=time.time)]
Count = Annotated[int, mapped_column(default=0)]
Flag = Annotated[bool, mapped_column(default=False)]
Note = Annotated[str, mapped_column(default="")]
Big = Annotated[int, mapped_column(BigInteger, default=0)]
OfWorkspace = Annotated[str, mapped_column(ForeignKey("workspaces.name"))]
OfDocument = Annotated[str, mapped_column(ForeignKey("documents.id", ondelete="CASCADE"))]
OfPage = Annotated[str, mapped_column(ForeignKey("pages.id", ondelete="CASCADE"))]


class Record(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        dict[str, str]: JSON,
        dict[str, Any]: JSON,
        list[float]: JSON,
        list[str]: JSON,
        list[dict[str, Any]]: JSON(none_as_null=True),
        StrEnum: Enum(StrEnum, native_enum=False, length=20, values_callable=lambda kind: list(map(str, kind))),
    }
