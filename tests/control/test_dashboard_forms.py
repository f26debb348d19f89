"""The dashboard's forms, in a real browser: no edit is lost, and the page says what is in force."""

import pytest

from support.browser import COMBOS, SETTINGS, card, click, conversed, expect, saved, window
from support.talk import json_output


def test_no_edit_is_lost_to_another_tab_or_to_a_save_under_way(page, control):
    page.goto("/dashboard/compression/exclusions")
    paths, tools = page.get_by_label("Excluded paths"), page.get_by_label("Excluded tools")
    paths.fill(" *.csv \n\nsecrets/")
    control.api("PATCH", SETTINGS, json={"excludedPaths": ["vendor"]})
    with page.expect_event("dialog") as asked:
        page.reload()
    assert asked.value.type == "beforeunload"

    def type_meanwhile(route):
        if route.request.method == "PATCH":
            tools.fill("WebFetch")
        route.continue_()

    paths.fill("vendor\n *.csv \n")
    control.api("PATCH", SETTINGS, json={"excludedPaths": ["vendor", "dist"]})
    page.route("**/api/settings/compression?*", type_meanwhile, times=1)
    click(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("not saved yet")
    expect(paths).to_have_value("vendor\ndist\n*.csv")
    click(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved, and in force now.")
    assert (saved(control)["excludedPaths"], saved(control)["excludedTools"]) == (
        ["vendor", "dist", "*.csv"],
        ["WebFetch"],
    )


def test_an_error_stands_at_its_field_even_in_a_folded_section(page, control):
    page.goto("/dashboard/settings")
    section = (
        card(page, "Other engines")
        .locator("details", has_text="headroom")
        .filter(has=page.get_by_label("Minimum rows"))
    )
    section.locator("summary").click()
    section.get_by_label("Minimum rows").fill("-1")
    section.evaluate("details => { details.open = false; details.querySelector('form').requestSubmit(); }")
    expect(section.get_by_role("alert")).to_contain_text("at least")
    expect(section.get_by_label("Minimum rows")).to_be_focused()

    runs = card(page, "What runs")
    runs.get_by_label("Default mode").select_option("rtk")
    control.api("PATCH", SETTINGS, json={"defaultMode": "lite"})
    click(runs, "Save")
    expect(runs.get_by_role("alert")).to_contain_text("changed elsewhere to lite")
    click(runs, "Add one")
    runs.get_by_label("Name or pattern").fill("gpt-*")
    click(runs, "Save")
    expect(card(page, "What traffic runs now")).to_contain_text("Calls to gpt-*")
    assert saved(control)["defaultMode"] == "rtk"


def test_a_combo_is_saved_whole_and_the_page_says_what_then_runs(page, control):
    page.goto("/dashboard/context/combos")
    click(page, "New combo")
    page.get_by_label("Name", exact=True).fill("Deep")
    page.get_by_label("Mode", exact=True).select_option("ultra")
    page.get_by_label("Use as the default").check()
    page.get_by_label("Models", exact=True).fill("x" * 201)
    click(page, "Save")
    expect(page.locator(".field", has_text="Models").get_by_role("alert")).to_contain_text("at most 200 characters")
    assert len(control.api("GET", COMBOS).json()["combos"]) == 1
    page.get_by_label("Models", exact=True).fill("openai/*")
    click(page, "Save")
    expect(card(page, "What traffic runs now").locator("tr", has_text="Every other call")).to_contain_text("ultra")


def test_one_control_says_whether_the_system_prompt_is_shortened(page, control):
    choice, switch = (page.get_by_label(f"{verb} the system prompt") for verb in ("Shorten", "Leave"))
    page.goto("/dashboard/settings")
    expect(choice.locator("option:checked")).to_have_text("Never")
    expect(switch).to_have_count(0)
    control.api("PUT", SETTINGS, json={"preserveSystemPrompt": False})
    page.reload()
    expect(switch).not_to_be_checked()
    expect(choice).to_have_count(0)


def test_a_setting_that_traffic_will_not_get_says_so(page):
    page.goto("/dashboard/context/rtk")
    expect(page.get_by_label("Intensity to test")).to_have_value("lossless")
    settings = card(page, "Settings")
    settings.get_by_label("Intensity").select_option("aggressive")
    click(settings, "Save")
    expect(settings.get_by_role("status")).to_contain_text("not all traffic will get it")
    expect(settings).to_contain_text('Every call gets "lossless" instead')


def budget_rows(page):
    page.goto("/dashboard/settings")
    field = card(page, "Budgets").locator(".field", has_text="by person")
    return field, field.locator(".entry")


def test_after_a_clash_only_the_clashing_row_is_replaced(page, control):
    control.api("PUT", SETTINGS, json={"budgets": {"people": {"ada": 1, "bo": 2}}})
    field, rows = budget_rows(page)
    rows.first.get_by_label("Value").fill("5")
    control.api("PUT", SETTINGS, json={"budgets": {"people": {"ada": 3, "bo": 4, "cy": 6, "di": 7}}})
    click(card(page, "Budgets"), "Save")
    expect(field.get_by_role("alert")).to_contain_text("ada was changed elsewhere to 3")
    click(card(page, "Budgets"), "Save")
    expect(rows).to_have_count(4)
    assert saved(control)["budgets"]["people"] == {"ada": 5, "bo": 4, "cy": 6, "di": 7}


@pytest.mark.parametrize(("name", "problem"), [("", "no name"), ("ada", "two rows"), (" Ada", "two rows")])
def test_a_row_that_could_not_be_stored_is_an_error(page, control, name, problem):
    control.api("PUT", SETTINGS, json={"budgets": {"people": {"ada": 1}}})
    field, rows = budget_rows(page)
    click(field, "Add one")
    rows.last.get_by_label("Name or pattern").fill(name)
    rows.last.get_by_label("Value").fill("9")
    click(card(page, "Budgets"), "Save")
    expect(field.get_by_role("alert")).to_contain_text(problem)
    expect(rows.last.get_by_label("Name or pattern")).to_be_focused()
    assert saved(control)["budgets"]["people"] == {"ada": 1}


def test_a_budgets_pattern_limits_those_that_it_fits(page, control, provider):
    field, rows = budget_rows(page)
    click(field, "Add one")
    rows.last.get_by_label("Name or pattern").fill("loc*")
    rows.last.get_by_label("Value").fill("900000")
    click(card(page, "Budgets"), "Save")
    expect(card(page, "Budgets").get_by_role("status")).to_have_text("Saved, and in force now.")
    conversed(control, provider)
    page.goto("/dashboard?since=24h")
    expect(card(page, "Budgets this month")).to_contain_text("of $900,000.00")


def test_a_change_that_is_not_in_force_says_why(page, control):
    combo = control.api("POST", COMBOS, json={"name": "Deep", "mode": "ultra"}).json()
    control.api("PUT", SETTINGS, json={"activeComboId": combo["id"]})
    page.goto("/dashboard/settings")
    runs, more = card(page, "What runs"), card(page, "More settings")
    runs.get_by_label("Default mode").select_option("rtk")
    click(runs, "Save")
    expect(runs.get_by_role("status")).to_contain_text("not all traffic will get it")
    expect(runs.locator(".field", has_text="Default mode")).to_contain_text("The combo Deep runs instead")
    more.get_by_label("Memory for conversations").fill("50")
    click(more, "Save")
    expect(more.get_by_role("status")).to_contain_text("takes effect with the proxy's next start")
    page.goto("/dashboard/context/combos")
    click(page.locator("tr", has_text="Deep"), "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Every call runs this combo now")


def test_commands_with_a_comma_between_them_are_each_excluded(page, control, provider):
    page.goto("/dashboard/compression/exclusions")
    page.get_by_label("Excluded commands").fill("git diff, curl")
    click(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved, and in force now.")
    conversed(control, provider, command="curl api")
    assert provider.last.results == [json_output()]


def test_an_error_in_a_step_shows_though_another_mode_hid_the_steps(page):
    page.goto("/dashboard/context/combos")
    click(page, "New combo")
    page.get_by_label("Name", exact=True).fill("Tables")
    page.get_by_label("Engine to add").select_option("headroom")
    click(page, "Add step")
    step = page.locator(".steps > li").last
    step.locator("summary").click()
    step.get_by_label("Minimum rows").fill("1")
    step.locator("summary").click()
    page.get_by_label("Mode", exact=True).select_option("lite")
    click(page, "Save")
    expect(page.get_by_role("alert").filter(visible=True)).to_contain_text("Minimum rows should be at least 2")
    expect(step.get_by_label("Minimum rows")).to_be_visible()


def test_one_who_chooses_to_stay_is_still_signed_in(browser, control):
    with window(browser, control) as page:
        page.goto("/dashboard/compression/exclusions")
        page.get_by_label("Excluded paths").fill("vendor")
        click(page, "Sign out")
        click(page.get_by_role("dialog"), "Cancel")
        click(page, "Save")
        expect(page.get_by_role("status")).to_have_text("Saved, and in force now.")
