"""Decides what may be published, and writes the manifest, the downloads, the PDF and the EPUB."""
