"""A block of prose on its way through rules: its language is found first, and the result is checked last."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tersewire.engines import protected
from tersewire.engines.caveman import detection
from tersewire.engines.caveman.config import LanguageConfig
from tersewire.engines.caveman.draft import Draft
from tersewire.engines.contract import Outcome, Skipped
from tersewire.rules import LANGUAGES, base_language, built_in, catalogue
from tersewire.rules.rule import Rule

MAX_CHARS = 500_000


class Prose:
    def __init__(
        self, text: str, language: str, spans: Sequence[protected.Span], foreign: Sequence[protected.Span] = ()
    ) -> None:
        self.language = language
        self._original, self._spans = text, spans
        self._draft = Draft(text, protected.merged([*spans, *foreign]), built_in.openers(language))
        self._fired: Counter[str] = Counter()

    def apply(self, rule: Rule, limit: int | None = None) -> int:
        """Makes up to `limit` of the rule's edits, and returns how many."""
        made = self._draft.edit(rule.edits(self._draft.view), limit)
        self._fired[rule.name] += made
        return made

    def outcome(self) -> Outcome | Skipped:
        text, details = self._draft.text(), {"language": self.language}
        if len(text) >= len(self._original) or not any(map(str.isalnum, text)):
            return Outcome(self._original, details=details)
        if not protected.survive(self._original, self._spans, text):
            return Skipped("validation_failed")
        return Outcome(text, dict(+self._fired), details=details)


def read(text: str, config: LanguageConfig, patterns: Sequence[str], data_dir: Path | None) -> Prose | Skipped:
    if len(text) > MAX_CHARS:
        return Skipped("too_long")
    spans = protected.spans(text, patterns, any_script=True)
    words = detection.words_only(text, spans)
    if not any(map(str.isalpha, words)):
        return Skipped("all_protected")
    detect = config.auto_detect or not config.enabled
    code = detection.language_of(words) if detect else base_language(config.default_language)
    if not code:
        return Skipped("language_unknown")
    language = next((name for name in catalogue.languages(data_dir) if base_language(name) == code), None)
    if language is None:
        return Skipped("no_language_pack")
    if config.enabled and config.enabled_packs and code not in map(base_language, config.enabled_packs):
        return Skipped("language_pack_disabled")
    if language in LANGUAGES and not text.isascii():
        spans = protected.spans(text, patterns)
    return Prose(text, language, spans, list(detection.foreign_sentences(words, code)) if detect else ())
