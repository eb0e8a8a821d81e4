"""Tasks and annotations as Label Studio exports them. Only the fields that we read are declared."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field

# An account is a number in exports, and an object in some of the server's replies.
Account = Annotated[int | None, BeforeValidator(lambda value: value.get("id") if isinstance(value, dict) else value)]


class Value(BaseModel):
    """What a control holds. The `text` of a span is not quite the passage's slice, so it only checks the offsets."""

    choices: list[str] = []
    start: int | None = None
    end: int | None = None
    text: str | list[str] | None = None


class Region(BaseModel):
    id: str | int | None = None
    from_name: str = ""
    origin: str = "manual"
    value: Value = Value()


class Annotation(BaseModel):
    completed_by: Account = None
    updated_by: Account = None
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime = Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
    lead_time: float | None = Field(default=None, allow_inf_nan=False)
    was_cancelled: bool = False
    result: list[Region]

    @property
    def was_updated(self) -> bool:
        """The two times of a fresh annotation differ by microseconds."""
        return self.created_at is not None and self.updated_at - self.created_at > timedelta(seconds=1)

    def regions(self, control: str) -> list[Region]:
        """In the order in which they were made."""
        return [region for region in self.result if region.from_name == control]

    def choices(self, control: str) -> list[str]:
        """A control with nothing ticked is absent from the result."""
        return [choice for region in self.regions(control) for choice in region.value.choices]

    def text(self, control: str) -> str:
        texts = [region.value.text for region in self.regions(control) if region.value.text]
        return "" if not texts else texts[-1] if isinstance(texts[-1], str) else texts[-1][-1]


class ServerTask(BaseModel):
    """A task on the server. `data.tasks` lists the keys of the project's tasks that it holds, between spaces."""

    id: int
    data: dict[str, Any]
    annotations: list[Annotation]
    updated_at: AwareDatetime = datetime.min.replace(tzinfo=UTC)  # moves with every answer
    draft_exists: bool = False  # anybody's, whereas the field `drafts` lists only the caller's

    @property
    def keys(self) -> list[str]:
        return str(self.data.get("tasks", "")).split()

    @property
    def submitted(self) -> list[Annotation]:
        """A skip is exported among the annotations, and is no answer. Nor is a draft."""
        return [annotation for annotation in self.annotations if not annotation.was_cancelled]
