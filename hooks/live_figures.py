"""Hands MkDocs' events to ashcore. Other books write `plugins: [search, ashcore]` instead."""

from ashcore.plugin import hook_events

globals().update(hook_events())
