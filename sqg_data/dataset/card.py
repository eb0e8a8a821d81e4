"""The dataset card, `README.md`. Its front matter is what tells `datasets.load_dataset` which file is which split."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from sqg_data.dataset.certificate import Certificate, estimate_table
from sqg_data.dataset.layout import DECISIONS_FILE, SPLIT_FILES, VOTES_FILE
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.statistics import Statistics, Tally
from sqg_data.io.cards import generated_text
from sqg_data.records import MODEL_PREFIX, RULES, Reason, is_automatic
from sqg_data.terminal import counted

_INTRODUCTION = """\
# A dataset for sequential question generation

Each row of a split is a passage with its questions in order. Every answer is a span of the passage:
`answer == passage[start:end]`, counting Unicode code points. `decisions.parquet` records what became of every source
turn. The method follows Chai and Wan (2020), "Learning to Ask More: Semi-Autoregressive Sequential Question Generation
under Dual-Graph Interaction", section 3."""

REASON_MEANINGS: dict[Reason, str] = {
    "yes_no": "is yes or no",
    "unanswerable": "is unknown",
    "scattered": "is a list whose parts lie far apart",
    "not_a_span": "is otherwise not in the passage",
}
_REASONS = "; or ".join(f"{meaning} (`{reason}`)" for reason, meaning in REASON_MEANINGS.items())
_LEGEND = f"Turns are deleted when the answer {_REASONS}. Words are counted between white space."

CERTIFICATE_TITLE = "Certificate"
_STANDARD_SECTIONS = (
    "Source and licence",
    CERTIFICATE_TITLE,
    "Statistics",
    "Who decided",
    "Raw votes",
    "Citation",
    "Inputs",
)

_VOTES = f"""\
`{VOTES_FILE}` has the keep-or-delete votes as they were cast. `standing` says whether the audit found a vote `valid`,
had yet to judge it (`waiting`), or `rejected` it. `guidelines` is the version that it was given under."""
# The Hugging Face Hub refuses a card whose `license` is not on its list. These are the usual ones for data.
_HUB_LICENCE = re.compile(
    r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-nc)?(-sa)?-3\.0|mit|apache-2\.0|bsd-[23]-clause|odbl|odc-by|pddl"
)


def render_card(
    manifest: Manifest, statistics: Statistics, extra_sections: Mapping[str, str], has_votes: bool = False
) -> str:
    licence = manifest.licence and (
        f"The annotations are published under this licence: {plain_markdown(manifest.licence)}. "
        "The source's own terms still apply to its text."
    )
    sections = {
        "Source and licence": "\n\n".join(filter(None, [manifest.origin, licence])),
        CERTIFICATE_TITLE: certificate_section(manifest.certificate) if manifest.certificate else "",
        "Statistics": f"{markdown_table(statistics.table())}\n\n{_LEGEND}",
        "Who decided": _who_decided(statistics.total),
        **extra_sections,
        "Raw votes": _VOTES if has_votes else "",
        "Citation": textwrap.indent(manifest.citation or "", "    "),  # a code block, which its text cannot end
        "Inputs": _inputs(manifest),
    }
    body = [f"## {title}\n\n" + text.lstrip("\n").rstrip() for title, text in sections.items() if text]
    return "\n\n".join([_front_matter(statistics, manifest.licence, has_votes), _INTRODUCTION, *body]) + "\n"


def added_sections(dataset: Path) -> dict[str, str]:
    """The sections of a dataset's card that `render_card` does not write by itself, by title."""
    return {title: text for title, text in card_sections(dataset).items() if title not in _STANDARD_SECTIONS}


def card_sections(dataset: Path) -> dict[str, str]:
    """The sections of a dataset's card by title, without what its user added at the end."""
    _, *parts = re.split(r"^## (.+)$", generated_text(dataset), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def certificate_section(certificate: Certificate) -> str:
    wrong, auditors = certificate.judged - certificate.right, plain_markdown(", ".join(certificate.auditors))
    fixes = (
        f"That is the accuracy before the auditor's fixes. Of the {counted(wrong, 'wrong turn')} found, "
        f"{certificate.fixed:,} {'is' if certificate.fixed == 1 else 'are'} corrected in these files."
    )
    method = (
        f"Method: {counted(certificate.judged, 'turn')} drawn at random, without replacement, in proportion to who "
        f"decided and how surely. They were judged in {counted(certificate.rounds, 'round')}, until both ends of the "
        f"exact (hypergeometric) interval lay within {certificate.margin:g} of the estimate. A deleted turn is right "
        "if it should be deleted. The interval allows for sampling, and not for the auditor's own errors."
    )
    auditing = [f"Auditor: {auditors}. Last verdict: {certificate.day}."]
    if certificate.own_work:
        auditing.append(f"The auditor had helped to decide {certificate.own_work:,} of the judged turns.")
    if not certificate.own_work_checked:
        auditing.append("The annotators had pseudonyms, so it was not checked whether the auditor was one of them.")
    paragraphs = [
        f"**{certificate.summary()}** {fixes if wrong else 'No wrong turn was found.'}",
        markdown_table(estimate_table(certificate, certificate.by_decider)),
        method,
        " ".join(auditing),
        "The certificate holds for these files, which `sqg-data validate` checks.",
        markdown_table([["File", "SHA-256"], *certificate.files.items()]),
    ]
    return "\n\n".join(paragraphs)


def input_table(manifest: Manifest) -> list[list[str]]:
    """The files that a dataset was built from, under a row of headings. Without any, there is no row at all."""
    rows = [[file.name, file.role, f"{file.size:,}", file.sha256] for file in manifest.inputs]
    return rows and [["File", "Role", "Bytes", "SHA-256"], *rows]


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row holds the headings. Cells are escaped."""
    headings, *body = [[plain_markdown(cell) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *body])


def plain_markdown(text: str) -> str:
    """`text` on one line, with Markdown and HTML escaped."""
    return " ".join(text.split()).translate({ord(mark): f"&#{ord(mark)};" for mark in "&<>|[]`*\\"})


def _front_matter(statistics: Statistics, licence: str | None, has_votes: bool) -> str:
    lines = _licence_keys(licence) if licence else []
    lines += ["task_categories:", "- text-generation", "configs:", "- config_name: default", "  data_files:"]
    for split, tally in statistics.splits.items():
        if tally.passages:  # `datasets` refuses a whole folder that lists an empty split
            lines += [f"  - split: {split}", f"    path: {SPLIT_FILES[split]}"]
    lines += ["- config_name: decisions", f"  data_files: {DECISIONS_FILE}"]
    lines += ["- config_name: votes", f"  data_files: {VOTES_FILE}"] if has_votes else []
    return "\n".join(["---", *lines, "---"])


def _licence_keys(licence: str) -> list[str]:
    name = re.sub(r"[^a-z0-9.]+", "-", licence.lower()).strip("-")
    if _HUB_LICENCE.fullmatch(name):
        return [f"license: {name}"]
    return ["license: other", f"license_name: {json.dumps(name or 'other')}"]


def _who_decided(total: Tally) -> str:
    by_rules, by_models, by_people = (total.deciders()[kind] for kind in ("rules", "models", "people"))
    nobody = "No person's decision is in this dataset."
    if not (by_models or by_people):
        return f"Automatic rules decided all {by_rules:,} source turns. {nobody}"
    if by_people:
        models = f" a model {by_models:,}," if by_models else ""
        shares = f"People decided {counted(by_people, 'source turn')},{models} and automatic rules {by_rules:,}."
    else:
        shares = f"A model decided {counted(by_models, 'source turn')}, and automatic rules {by_rules:,}. {nobody}"
    if helped := sum(count for credit, count in total.decided_by.items() if _has_models_vote(credit)):
        shares += f" In {helped:,} of the turns that people worked on, a model voted too."
    for credited, whose in ((RULES, "the rules'"), (MODEL_PREFIX, "a model's")):
        if unedited := sum(count for credit, count in total.decided_by.items() if _span_is_by(credited, credit)):
            shares += f" In {unedited:,} of the turns that people kept, the span and the question are still {whose}."
    return f"{shares} See the column `decided_by`."


def _has_models_vote(decided_by: str) -> bool:
    """As in `vote:ann+bo+model:NAME span:ann`."""
    stage, _, voters = decided_by.partition(" span:")[0].partition(":")
    return stage == "vote" and any(voter.startswith(MODEL_PREFIX) for voter in voters.split("+"))


def _span_is_by(credited: str, decided_by: str) -> bool:
    span_credit = decided_by.partition(" span:")[2]
    return is_automatic(span_credit) and span_credit.startswith(credited)


def _inputs(manifest: Manifest) -> str:
    return markdown_table(input_table(manifest)) if manifest.inputs else ""
