"""The routes of the combos and their assignments."""

from collections.abc import Iterable

from pydantic import Field

from tersewire.addon.control.routing import VERSIONED, Json, TheEditor, router
from tersewire.addon.settings.combos import Assignment, Combo, ComboChange, Name
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.model import Patterns
from tersewire.engines.contract import Config

routes = router()


class Assignments(Config):
    routing_combo_ids: Patterns = Field(description="Patterns of model or provider/model.")


class ComboEdit(ComboChange):
    """A combo and its models, which are saved together or not at all."""

    routing_combo_ids: Patterns | None = Field(
        default=None, description="Calls to these models, or provider/model patterns, use this combo."
    )


class NewCombo(ComboEdit, Combo):
    name: Name = Field(description=Combo.model_fields["name"].description)


@routes.get("/api/context/combos")
def list_combos(editor: TheEditor) -> Json:
    """Every combo."""
    return {"combos": _with_models(editor, editor.combos())}


@routes.post("/api/context/combos", status_code=201)
def create_combo(editor: TheEditor, body: NewCombo) -> Json:
    """Makes a combo."""
    return _saved(editor, editor.create_combo(body, body.routing_combo_ids))


@routes.get("/api/context/combos/{id}", dependencies=VERSIONED)
def get_combo(editor: TheEditor, id: str) -> Json:
    """One combo."""
    return _with_models(editor, [editor.combo(id)])[0]


@routes.put("/api/context/combos/{id}")
def update_combo(editor: TheEditor, id: str, body: ComboEdit) -> Json:
    """Changes the given fields of a combo."""
    return _saved(editor, editor.update_combo(id, body, body.routing_combo_ids))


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
    warnings = editor.assign(id, body.routing_combo_ids)
    return _described(editor.assignments(id)) | ({"warnings": warnings} if warnings else {})


def _saved(editor: Editor, combo: Combo) -> Json:
    warnings = editor.combo_warnings(combo)
    return _with_models(editor, [combo])[0] | ({"warnings": warnings} if warnings else {})


def _with_models(editor: Editor, combos: Iterable[Combo]) -> list[Json]:
    assigned = editor.assignments()
    return [
        combo.model_dump(mode="json") | {"routingComboIds": [a.pattern for a in assigned if a.combo_id == combo.id]}
        for combo in combos
    ]


def _described(assignments: Iterable[Assignment]) -> Json:
    return {
        "assignments": [
            {"id": a.id, "compressionComboId": a.combo_id, "routingComboId": a.pattern, "createdAt": a.created_at}
            for a in assignments
        ]
    }
