"""The routes that say what there is to choose from: modes, engines, language packs and models."""

from dataclasses import asdict

from tersewire.addon.control.routing import Json, TheSettings, TheStore, router
from tersewire.addon.settings.model import SECTION_OF_ENGINE, key_of
from tersewire.addon.settings.modes import MODES
from tersewire.engines import registry

routes = router()


@routes.get("/api/compression/engines")
def list_engines(settings: TheSettings) -> Json:
    """The modes with their pipelines, and the engines with the JSON Schemas of their settings."""
    stacked = settings.current().stacked_pipeline
    return {
        "modes": [
            {
                "id": name,
                "description": mode.description,
                "pipeline": [step.model_dump() for step in (stacked if name == "stacked" else mode.pipeline)],
            }
            for name, mode in MODES.items()
        ],
        "engines": [
            {
                "id": engine.id,
                "description": engine.description,
                "stackPriority": engine.stack_priority,
                "settingsKey": key_of(SECTION_OF_ENGINE[engine.id]) if engine.id in SECTION_OF_ENGINE else None,
                "schema": engine.config_schema(),
            }
            for engine in map(registry.get, registry.ids())
        ],
    }


@routes.get("/api/compression/language-packs")
def list_language_packs(store: TheStore) -> Json:
    """Caveman's languages, the user's own packs included."""
    from tersewire.engines.caveman import language_packs

    return language_packs(store.data_dir)


@routes.get("/api/compression/models")
def list_models(store: TheStore, settings: TheSettings) -> Json:
    """The state of each LLMLingua-2 model, and of the one that the settings name."""
    from tersewire.engines.llmlingua import LlmlinguaConfig, model_status
    from tersewire.engines.llmlingua.config import REPOSITORIES

    def status(config: LlmlinguaConfig) -> Json:
        found = model_status(config, store.data_dir)
        return asdict(found) | {"folder": str(found.folder)}

    return {
        "current": status(LlmlinguaConfig.model_validate(settings.current().llmlingua)),
        "models": [status(LlmlinguaConfig(model=name)) for name in REPOSITORIES],
    }
