"""The rest of the MkDocs adapter: with `ashcore.plugin`, the only code that imports MkDocs."""
