"""What is on a page but not in its drawing: a form's fields, links, comments, and marks made by a reader."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from .geometry import Box

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


@dataclass
class Annotations:
    placed: list[tuple[str, Box]] = field(default_factory=list)
    """Fields, and words typed onto the page."""
    comments: list[str] = field(default_factory=list)
    links: list[tuple[str, list[Box]]] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)
    has_drawings: bool = False
    """Such as ink, stamps, highlights and signatures."""


def annotations_of(page: pdfium.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (annotation := raw.FPDFPage_GetAnnot(page, index)):
            continue
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                _add(found, page.pdf, annotation)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, document: pdfium.PdfDocument, annotation: Any) -> None:
    words = _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    match raw.FPDFAnnot_GetSubtype(annotation):
        case raw.FPDF_ANNOT_LINK:
            if address := _address(document, annotation):
                found.links.append((address, _areas(annotation)))
            return
        case raw.FPDF_ANNOT_WIDGET:
            _add_field(found, document.formenv, annotation)
            return
        case raw.FPDF_ANNOT_FREETEXT if words:
            found.placed.append((f"[Typed on the page: {words}]", _box(annotation)))
            return
        case raw.FPDF_ANNOT_POPUP:
            return
        case raw.FPDF_ANNOT_STRIKEOUT:
            found.strikes += _areas(annotation)
        case raw.FPDF_ANNOT_TEXT | raw.FPDF_ANNOT_UNDERLINE:
            pass
        case _:
            found.has_drawings = True
    if words:
        found.comments.append(f"[Comment] {words}")


def _box(annotation: Any) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    (left, right), (bottom, top) = sorted([box.left, box.right]), sorted([box.bottom, box.top])
    return left, bottom, right, top


def _areas(annotation: Any) -> list[Box]:
    """One for each line that it marks."""
    areas: list[Box] = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, area := raw.FS_QUADPOINTSF())
        across, up = (area.x1, area.x2, area.x3, area.x4), (area.y1, area.y2, area.y3, area.y4)
        areas.append((min(across), min(up), max(across), max(up)))
    return areas or [_box(annotation)]


def _address(document: pdfium.PdfDocument, annotation: Any) -> str:
    """Empty for a link within the file."""
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    room = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) + 1)
    raw.FPDFAction_GetURIPath(document, action, room, len(room))
    return " ".join(room.value.decode(errors="replace").split())


def _add_field(found: Annotations, form: pdfium.PdfFormEnv | None, annotation: Any) -> None:
    if form and (kind := raw.FPDFAnnot_GetFormFieldType(form, annotation)) > 0:
        words = _field(form, annotation)
        found.has_drawings |= (
            kind == raw.FPDF_FORMFIELD_SIGNATURE and raw.FPDFAnnot_HasKey(annotation, b"V") == 1
        )
    else:  # Programs that join or split PDFs often keep a field and lose the form that listed it.
        name, value = (_text(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
        words = f"{name}: {value}" if value else ""
    if words:
        found.placed.append((f"[Form field {words}]", _box(annotation)))


def _field(form: pdfium.PdfFormEnv, annotation: Any) -> str:
    name = _text(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    if (label := _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)) not in ("", name):
        name = f"{name} ({label})"
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    match raw.FPDFAnnot_GetFormFieldType(form, annotation):
        case raw.FPDF_FORMFIELD_PUSHBUTTON | raw.FPDF_FORMFIELD_SIGNATURE:
            return ""
        case raw.FPDF_FORMFIELD_CHECKBOX | raw.FPDF_FORMFIELD_RADIOBUTTON:
            # Boxes that share a name differ in the value that each stands for.
            if raw.FPDFAnnot_GetFormControlCount(form, annotation) > 1:
                name += f", option {_text(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)}"
            value = "checked" if raw.FPDFAnnot_IsChecked(form, annotation) else "not checked"
        case raw.FPDF_FORMFIELD_COMBOBOX | raw.FPDF_FORMFIELD_LISTBOX:
            chosen = [
                _text(raw.FPDFAnnot_GetOptionLabel, form, annotation, option)
                for option in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
                if raw.FPDFAnnot_IsOptionSelected(form, annotation, option)
            ]
            value = ", ".join(chosen) or value
    return f"{name}: {value or '(empty)'}"


def _text(get: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked for a string twice: for its size, and then with room for it."""
    size = get(*arguments, None, 0)
    room = (ctypes.c_ushort * (size // 2 + 1))()
    get(*arguments, room, size)
    return " ".join(bytes(room).decode("utf-16-le", "replace").rstrip("\0").split())
