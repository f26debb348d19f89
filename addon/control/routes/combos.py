"""The routes of the combos and their assignments."""

from collections.abc import Iterable

from pydantic import Field

from tersewire.addon.control.routing import Json, TheEditor, router
from tersewire.addon.settings.combos import Assignment, Combo, ComboChange
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.model import Patterns
from tersewire.engines.contract import Config

routes = router()


class Assignments(Config):
    routing_combo_ids: Patterns = Field(description="Patterns of model or provider/model.")


@routes.get("/api/context/combos")
def list_combos(editor: TheEditor) -> Json:
    """Every combo."""
    return {"combos": [combo.model_dump(mode="json") for combo in editor.combos()]}


@routes.post("/api/context/combos", status_code=201)
def create_combo(editor: TheEditor, body: Combo) -> Json:
    """Makes a combo."""
    return _saved(editor, editor.create_combo(body))


@routes.get("/api/context/combos/{id}")
def get_combo(editor: TheEditor, id: str) -> Json:
    """One combo."""
    return editor.combo(id).model_dump(mode="json")


@routes.put("/api/context/combos/{id}")
def update_combo(editor: TheEditor, id: str, body: ComboChange) -> Json:
    """Changes the given fields of a combo."""
    return _saved(editor, editor.update_combo(id, body))


@routes.delete("/api/context/combos/{id}")
def delete_combo(editor: TheEditor, id: str) -> Json:
    """Deletes a combo and its assignments."""
    editor.delete_combo(id)
    return {"ok": True}


@routes.get("/api/context/combos/{id}/assignments")
def get_assignments(editor: TheEditor, id: str) -> Json:
    """The models that use a combo."""
    return _described(editor.assignments(id))


@routes.put("/api/context/combos/{id}/assignments")
def replace_assignments(editor: TheEditor, id: str, body: Assignments) -> Json:
    """Replaces the models that use a combo."""
    return _described(editor.assign(id, body.routing_combo_ids))


def _saved(editor: Editor, combo: Combo) -> Json:
    warnings = editor.combo_warnings(combo)
    return combo.model_dump(mode="json") | ({"warnings": warnings} if warnings else {})


def _described(assignments: Iterable[Assignment]) -> Json:
    return {
        "assignments": [
            {"id": a.id, "compressionComboId": a.combo_id, "routingComboId": a.pattern, "createdAt": a.created_at}
            for a in assignments
        ]
    }
