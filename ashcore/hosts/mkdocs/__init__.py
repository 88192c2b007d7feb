"""The MkDocs adapter. Apart from `ashcore.plugin`, no other code imports MkDocs."""
