"""Decides what a build may publish, and writes the manifest, the downloads, the PDF and the EPUB."""
