"""The JSON routes, and the page that uses them."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from threading import Lock
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from sqg_data.documents.page_ranges import PageRanges
from sqg_data.documents.reading import read_document
from sqg_data.errors import SqgError, missing_extra
from sqg_models.asking.asker import Asker
from sqg_models.asking.records import Exchange
from sqg_models.documents.formats import SUFFIXES, render
from sqg_models.documents.records import AskedPassage
from sqg_models.serving.guard import MAX_REQUEST_BYTES, guard, refusal

MAX_CHARACTERS = 100_000  # several minutes' work
MAX_ANSWERS = 500


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class AskRequest(_Request):
    text: str = Field(max_length=MAX_CHARACTERS)
    answers: list[str | tuple[int, int]] | None = Field(None, max_length=MAX_ANSWERS)
    count: int | None = Field(None, ge=1, le=MAX_ANSWERS)
    standalone: bool = False


class ExportRequest(_Request):
    format: str
    passages: list[AskedPassage]
    standalone: bool = False


def make_app(model_name: str, asker_for: Callable[[bool], Asker]) -> FastAPI:
    """`asker_for(standalone)` is called, and its asker used, by one thread at a time."""
    # The pages of documentation would load scripts from other hosts.
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None, telemetry={"auto_configure": False})
    app.middleware("http")(guard)
    for kind in (SqgError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _as_refusal)
    asking = Lock()

    @app.get("/api/about")
    def about() -> dict[str, Any]:
        return {"model": model_name, "formats": SUFFIXES, "max_bytes": MAX_REQUEST_BYTES}

    @app.post("/api/read")
    async def read(request: Request, name: str = "text", pages: str | None = None) -> dict[str, Any]:
        ranges = PageRanges.parse(pages) if pages else None
        try:
            document = await run_in_threadpool(read_document, name, await request.body(), ranges)
        except ModuleNotFoundError as error:  # each reader imports its library when it is first used
            raise missing_extra(f"Reading {name}", "documents") from error
        passages = [{"document": name, "page": each.page, "passage": each.text} for each in document.passages]
        return {"passages": passages, "warnings": document.warnings}

    @app.post("/api/ask")
    def ask(request: AskRequest) -> dict[str, Any]:
        with asking:
            asker = asker_for(request.standalone)
            if request.answers is None:
                return asdict(next(asker.ask_each([request.text], [request.count])))
            return asdict(asker.ask(request.text, request.answers, count=request.count))

    app.post("/api/export")(_export)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _export(request: ExportRequest) -> Response:
    if request.format not in SUFFIXES:
        raise SqgError(f"There is no format {request.format!r}. Choose from {', '.join(SUFFIXES)}.")
    for number, each in enumerate(request.passages):
        if not all(_is_span(turn, each.passage) for turn in (*each.turns, *each.dropped)):
            raise SqgError(f"passages.{number}: an answer is not the passage's text from its start to its end.")
    is_one = len({each.document for each in request.passages}) == 1
    text = "".join(render(request.format, request.passages, is_one_document=is_one, standalone=request.standalone))
    return Response(
        text.encode("utf-8-sig" if request.format == "csv" else "utf-8", errors="replace"),
        media_type="application/octet-stream",
        headers={"Content-Disposition": f'attachment; filename="questions{SUFFIXES[request.format]}"'},
    )


def _is_span(turn: Exchange, passage: str) -> bool:
    return 0 <= turn.start < turn.end <= len(passage) and turn.answer == passage[turn.start : turn.end]


def _as_refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        if len(fault["loc"]) == 1 or fault["type"] == "json_invalid":
            return refusal(400, "Send a JSON object, with the header Content-Type: application/json.")
        return refusal(400, f"{'.'.join(map(str, fault['loc'][1:]))[:100]}: {fault['msg']}.")
    return refusal(400, str(error))
