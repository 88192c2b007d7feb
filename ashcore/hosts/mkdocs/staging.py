"""Makes MkDocs build in a separate folder, so that a failed build leaves the last site intact."""

import logging
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort

from ashcore.hosts.mkdocs.internals import BUILD_LOGS, has_counted_warnings
from ashcore.hosts.mkdocs.reading import root_of
from ashcore.hosts.mkdocs.site import log
from ashcore.publish.new_site import NewSite


class Staging(logging.Filter):
    """Redirects `config.site_dir` to a temporary folder, but shows the real path in the log."""

    def __init__(self, config: MkDocsConfig, is_dirty_build: bool) -> None:
        super().__init__()
        self.site_dir = config.site_dir
        self._config = config
        try:
            self._new = NewSite(root_of(config), Path(self.site_dir), is_dirty_build)
        except OSError as error:
            raise self._refusal(error) from None
        config.site_dir = self._folder = str(self._new.folder)
        for name in BUILD_LOGS:
            logging.getLogger(name).addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if isinstance(record.msg, str):
            record.msg = record.msg.replace(self._folder, self.site_dir)
        return True

    def take_strays(self) -> None:
        for path in self._new.take_strays():
            log.warning(
                "ashcore: a hook or plugin changed %s in the last site, and not in the new one. "
                "It should take the site's folder from config.site_dir",
                path,
            )

    def publish(self) -> None:
        if self._config.strict and has_counted_warnings():
            self.abandon()
            return
        try:
            is_published = self._new.publish()
        except OSError as error:
            raise self._refusal(error) from None
        if not is_published:
            log.info("ashcore: a build that began later has finished, so its site was kept")
        self._end()

    def abandon(self, error: Exception | None = None) -> None:
        """Discard the new site. If `error` was a failure to write it, raise a clearer error."""
        self._new.discard()
        self._end()
        if isinstance(error, OSError):
            names = f"{error.filename} {error.filename2}"
            if not error.filename or self._folder in names or str(self._new.site) in names:
                raise self._refusal(error) from None

    def _end(self) -> None:
        self._config.site_dir = self.site_dir
        for name in BUILD_LOGS:
            logging.getLogger(name).removeFilter(self)

    def _refusal(self, error: OSError) -> Abort:
        cause = error.strerror or error
        return Abort(f"{self.site_dir} cannot be written: {cause}. The last site is as it was.")
