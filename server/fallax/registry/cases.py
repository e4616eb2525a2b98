"""What an admin does with cases and with readers' reports."""

from collections.abc import Sequence

import msgspec

from fallax.admin_schema import MAX_CASE_CHARACTERS, MAX_CASES, CaseRequest, ListedCase, StoredCase
from fallax.analysis.analyzer import Analyzer
from fallax.analysis.sentences import plain_form
from fallax.bundle import Manifest
from fallax.documents.tables import Row, TableFormat, write_rows
from fallax.errors import InputError, TooLargeError
from fallax.registry.catalog import Catalog
from fallax.schema import NO_FALLACY, Case, Report
from fallax.storage.reports import ReportStore

REQUIRED_COLUMNS = CaseRequest.__struct_fields__[:2]
OPTIONAL_COLUMNS = CaseRequest.__struct_fields__[2:]

_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def apply_cases(analyzer: Analyzer, stored: Sequence[StoredCase]) -> None:
    """A case whose label the model lacks is left out."""
    shown = {
        Case(*(getattr(case, name) for name in Case.__struct_fields__)): case.shown
        for case in stored
        if case.label in analyzer.model.manifest.labels
    }
    analyzer.correct(list(shown), hidden={case for case in shown if not shown[case]})


def list_cases(catalog: Catalog, model: str) -> list[ListedCase]:
    labels = catalog.fallacy_manifest(model).labels
    return [
        ListedCase(**msgspec.structs.asdict(case), in_use=case.label in labels)
        for case in catalog.cases.all(model)
    ]


def add_case(catalog: Catalog, model: str, case: CaseRequest, report_id: int | None = None) -> int:
    checked = _checked(case, catalog.fallacy_manifest(model), "The case")
    return catalog.cases.add(model, [checked], report_id)[0]


def accept_report(catalog: Catalog, report_id: int, label: str, shown: bool) -> int:
    report = ReportStore(catalog.engine).get(report_id)
    return add_case(catalog, report.model, CaseRequest(report.quote, label, shown=shown), report_id)


def import_cases(catalog: Catalog, model: str, rows: Sequence[Row], shown: bool) -> list[int]:
    """All or nothing. `shown` holds for rows that do not say."""
    if not rows:
        raise InputError("The file holds no cases.")
    if len(rows) > MAX_CASES:
        raise TooLargeError(f"The file holds {len(rows):,} cases, and the limit is {MAX_CASES:,}.")
    manifest = catalog.fallacy_manifest(model)
    cases, first_rows = [], dict[str, tuple[int, str]]()
    for line, cells in rows:
        place, answer = f"The case on line {line}", cells["shown"].strip().lower()
        if answer and answer not in _ANSWERS:
            raise InputError(f"{place} has {answer[:50]!r} under 'shown'. Write yes or no.")
        texts = {name: cells[name] for name in Case.__struct_fields__}
        case = _checked(CaseRequest(**texts, shown=_ANSWERS.get(answer, shown)), manifest, place)
        earlier, label = first_rows.setdefault(plain_form(case.text), (line, case.label))
        if label != case.label:
            raise InputError(f"{place} has the text of line {earlier}, with another label.")
        cases.append(case)
    return catalog.cases.add(model, cases)


def export_cases(cases: Sequence[ListedCase], format: TableFormat) -> str:
    rows = (msgspec.structs.asdict(c) | {"shown": "yes" if c.shown else "no"} for c in cases)
    return write_rows(rows, CaseRequest.__struct_fields__, format)


def export_reports(reports: Sequence[Report], model: str, format: TableFormat) -> str:
    """Training data that takes each reader's word that the passage holds no fallacy."""
    quotes = dict.fromkeys(report.quote for report in reports if report.model == model)
    rows = ({"text": quote, "label": NO_FALLACY} for quote in quotes)
    return write_rows(rows, REQUIRED_COLUMNS, format)


def _checked(case: CaseRequest, manifest: Manifest, place: str) -> CaseRequest:
    """The case with its label as an id, though it may have been given as a name."""
    texts = {name: getattr(case, name).strip() for name in Case.__struct_fields__}
    if max(map(len, texts.values())) > MAX_CASE_CHARACTERS:
        raise TooLargeError(f"{place} is over {MAX_CASE_CHARACTERS:,} characters long.")
    if any(text.encode(errors="replace").decode() != text for text in texts.values()):
        raise InputError(f"{place} is not valid Unicode.")
    if not any(map(str.isalnum, case.text)):
        raise InputError(f"{place} has no text.")
    labels = {_spelling(fallacy.name): fallacy.id for fallacy in manifest.fallacies}
    labels |= {_spelling(label): label for label in manifest.labels}
    if not (label := labels.get(_spelling(case.label))):
        raise InputError(
            f"{place} has the label {case.label[:100]!r}, which {manifest.name} lacks. "
            f"It has: {', '.join(manifest.labels)}."
        )
    return CaseRequest(**texts | {"label": label}, shown=case.shown)


def _spelling(label: str) -> str:
    return "".join(filter(str.isalnum, label.lower()))
