"""Reads PDFs with PDFium."""
