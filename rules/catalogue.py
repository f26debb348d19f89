"""Our packs and the user's together."""

from pathlib import Path
from typing import Any

from tersewire.rules import LANGUAGES, base_language, built_in, custom
from tersewire.rules.rule import Rule


def languages(data_dir: Path | None = None) -> list[str]:
    names = [pack.language for pack in custom.packs(data_dir) if pack.rules]
    return sorted({base_language(name): name for name in [*names, *LANGUAGES]}.values())


def rules(language: str, data_dir: Path | None = None) -> list[Rule]:
    """The user's rules run first, on the text as written. One that has the name of one of ours replaces it."""
    packs = [pack for pack in custom.packs(data_dir) if base_language(pack.language) == base_language(language)]
    users = [rule for pack in packs for rule in pack.rules]
    taken = {rule.name for rule in users}
    return users + [rule for rule in built_in.rules(language) if rule.name not in taken]


def language_packs(data_dir: Path | None = None) -> dict[str, Any]:
    """The answer of the language-packs route."""
    packs = {language: rules(language, data_dir) for language in languages(data_dir)}
    return {
        "languages": list(packs),
        "packs": [
            {
                "language": language,
                "categories": sorted({rule.category for rule in found}),
                "ruleCount": len(found),
                "rules": [rule.name for rule in found],
            }
            for language, found in packs.items()
        ],
        "diagnostics": [
            {"path": str(pack.path), "level": "error", "message": problem}
            for pack in custom.packs(data_dir)
            for problem in pack.problems
        ],
    }
