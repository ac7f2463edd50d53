"""What is on a page but not in its text: the fields of a form, comments, and words typed over it."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_WITHOUT_WORDS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


def annotations_of(page: pdfium.PdfPage) -> list[str]:
    """A line of text for each annotation."""
    lines = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (annotation := raw.FPDFPage_GetAnnot(page, index)):
            continue
        try:
            lines.append(_line(page.pdf.formenv, annotation))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return [line for line in lines if line]


def _line(form: pdfium.PdfFormEnv | None, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind in _WITHOUT_WORDS or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    if kind == raw.FPDF_ANNOT_WIDGET:
        if form and raw.FPDFAnnot_GetFormFieldType(form, annotation) > 0:
            return _field(form, annotation)
        # Programs that join or split PDFs often keep a field and lose the form that listed it.
        name, value = (_text(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
        return f"[Form field] {name}: {value}" if value else ""
    words = _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    label = "Typed on the page" if kind == raw.FPDF_ANNOT_FREETEXT else "Comment"
    return f"[{label}] {words}" if words else ""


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
    return f"[Form field] {name}: {value or '(empty)'}"


def _text(get: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked for a string twice: for its size, and then with room for it."""
    size = get(*arguments, None, 0)
    room = (ctypes.c_ushort * (size // 2 + 1))()
    get(*arguments, room, size)
    return " ".join(bytes(room).decode("utf-16-le", "replace").rstrip("\0").split())
