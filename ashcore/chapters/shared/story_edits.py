"""Makes edited copies of a story in memory, without changing its file."""

import copy
from typing import Any

from ashcore.files.documents import load_document
from ashcore.story import load_story


class Draft:
    """A loaded story, which can be copied with a new condition on the choice named `label`."""

    def __init__(self, path: str, label: str) -> None:
        self.story = load_story(path)
        self.node, self.choice = self.story.find(label)
        self._data = load_document(path, keep_text=True).data
        self.condition: str = self._entry(self._data)["when"]

    def with_condition(self, when: str) -> dict[str, Any]:
        data: dict[str, Any] = copy.deepcopy(self._data)
        self._entry(data)["when"] = when
        return data

    def _entry(self, data: Any) -> Any:
        node = data["dialogue"][list(self.story.nodes).index(self.node.id)]
        return node["choices"][self.node.choices.index(self.choice)]
