"""The routes of the combos and their assignments."""

from collections.abc import Iterable

from pydantic import Field

from tersewire.addon.control.routing import Call, Json, Routes
from tersewire.addon.settings.combos import Assignment, Combo, ComboChange
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.model import Patterns
from tersewire.engines.contract import Config

routes = Routes()


class Assignments(Config):
    routing_combo_ids: Patterns = Field(description="Patterns of model or provider/model.")


@routes.get("/api/context/combos")
def list_combos(call: Call) -> Json:
    """Every combo."""
    return {"combos": [combo.model_dump(mode="json") for combo in _editor(call).combos()]}


@routes.post("/api/context/combos", status=201)
def create_combo(call: Call, body: Combo) -> Json:
    """Makes a combo."""
    return _saved(call, _editor(call).create_combo(body))


@routes.get("/api/context/combos/{id}")
def get_combo(call: Call, id: str) -> Json:
    """One combo."""
    return _editor(call).combo(id).model_dump(mode="json")


@routes.put("/api/context/combos/{id}")
def update_combo(call: Call, id: str, body: ComboChange) -> Json:
    """Changes the given fields of a combo."""
    return _saved(call, _editor(call).update_combo(id, body))


@routes.delete("/api/context/combos/{id}")
def delete_combo(call: Call, id: str) -> Json:
    """Deletes a combo and its assignments."""
    _editor(call).delete_combo(id)
    return {"ok": True}


@routes.get("/api/context/combos/{id}/assignments")
def get_assignments(call: Call, id: str) -> Json:
    """The models that use a combo."""
    return _described(_editor(call).assignments(id))


@routes.put("/api/context/combos/{id}/assignments")
def replace_assignments(call: Call, id: str, body: Assignments) -> Json:
    """Replaces the models that use a combo."""
    return _described(_editor(call).assign(id, body.routing_combo_ids))


def _editor(call: Call) -> Editor:
    return Editor(call.runtime.settings)


def _saved(call: Call, combo: Combo) -> Json:
    warnings = _editor(call).combo_warnings(combo)
    return combo.model_dump(mode="json") | ({"warnings": warnings} if warnings else {})


def _described(assignments: Iterable[Assignment]) -> Json:
    return {
        "assignments": [
            {"id": a.id, "compressionComboId": a.combo_id, "routingComboId": a.pattern, "createdAt": a.created_at}
            for a in assignments
        ]
    }
