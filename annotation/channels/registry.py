"""Every channel, by the name that `--via` takes. Each is imported on first use, since `--help` imports this."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from sqg_data.errors import SqgError

if TYPE_CHECKING:
    from annotation.channels.base import Channel

CHANNELS = {
    "xlsx": "annotation.channels.sheets.channel:XlsxChannel",
    "csv": "annotation.channels.sheets.channel:CsvChannel",
    "label-studio": "annotation.channels.label_studio.channel:LabelStudioChannel",
}
DEFAULT, DEFAULT_WITH_URL = "xlsx", "label-studio"

ChannelName = Literal["xlsx", "csv", "label-studio"] | str  # any registered name; editors suggest the literals


def channel_named(name: str) -> type["Channel"]:
    if name not in CHANNELS:
        raise SqgError(f"Work cannot be sent via {name!r}. Choose from {', '.join(CHANNELS)}.")
    channel: type[Channel] = resolve_name(CHANNELS[name])
    return channel


def channel_for_file(path: Path) -> type["Channel"]:
    return next((each for each in map(channel_named, CHANNELS) if each.recognises(path)), channel_named(DEFAULT))


def choose_channel(via: str | None, url: str | None, last: str | None) -> str:
    """The name of the channel to use: `via`, or else the `last` one used. With a `url`, it must have a server."""
    last = last or DEFAULT
    via = via or (DEFAULT_WITH_URL if url and not channel_named(last).has_server else last)
    if not channel_named(via).has_server and url:
        raise SqgError(f"Work sent via {via} needs no server. Leave out --url or --via {via}.")
    return via
