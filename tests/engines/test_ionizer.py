import json

from support.pipelines import compressed, only, sent


def orders(count=1000):
    return [{"id": n, "state": "paid", "total": 20 + n % 9} for n in range(count)]


def test_the_ends_and_every_unusual_row_stay():
    rows = orders()
    rows[301]["coupon"], rows[502]["state"], rows[703]["total"] = "SPRING", "failed", 99_000
    text = json.dumps({"orders": rows})
    sample, notice = sent(text, "curl api", only("ionizer")).split("\n")
    kept = json.loads(sample)["orders"]
    ids = [row["id"] for row in kept]
    assert {0, 1, 2, 301, 502, 703, 997, 998, 999} <= set(ids)
    assert kept == [rows[n] for n in sorted(ids)]
    assert {n // 100 for n in ids} == set(range(10))
    assert notice.startswith("[ionizer: kept 50/1000 rows at .orders") and "CCR" not in notice
    assert sent(text, "curl api", only("ionizer")) == f"{sample}\n{notice}"


def test_errors_that_do_not_fit_are_counted():
    rows = [row | {"error": "timed out"} if row["id"] % 2 else row for row in orders()]
    assert "more unusual or error rows not shown" in sent(json.dumps(rows), "curl api", only("ionizer"))


def test_only_the_rtk_mode_samples_and_its_cut_can_be_redeemed():
    text = json.dumps(orders())
    assert "[1000 rows]" in sent(text, "curl api")
    result = compressed(text, "curl api", "rtk", redeemable=True)
    assert "[50 rows]" in result.text and result.cited == text


def test_the_threshold_and_the_target_are_honoured():
    text = json.dumps(orders(200))
    assert sent(text, "curl api", only("ionizer")) == text
    assert "kept 20/200" in sent(text, "curl api", only("ionizer", threshold=100, targetRows=20))
