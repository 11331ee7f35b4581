"""Scripts depend on the keys of `linreg fit --json`."""

from tests.evaluation.simulation import generate_grouped_data


def test_keys_and_their_order_are_fixed(json_cli, cases):
    result = json_cli("fit", cases / "rmse.csv", "--target", "y")
    assert list(result) == [
        "target", "inputs", "description", "receipt", "notes", "solver", "status", "iterations", "strength",
        "level", "equation", "coefficients", "metrics", "sentences", "verdict", "cross_validation",
        "findings", "predictions", "uncertainty", "missing", "importance",
    ]  # fmt: skip
    assert {term: list(row) for term, row in result["coefficients"].items()} == {
        term: ["estimate", "std_error", "t", "p", "low", "high"] for term in ("Intercept", "x")
    }
    assert list(result["metrics"]) == [
        "rows_used", "rows_total", "r_squared", "adj_r_squared", "r_squared_kind", "residual_sd", "rmse",
        "mae", "cost", "f", "f_p", "aic", "bic", "df_model", "df_residual", "exact_fit",
    ]  # fmt: skip
    assert list(result["sentences"]) == ["x"]
    assert list(result["cross_validation"]) == [
        "rmse",
        "baseline_rmse",
        "rows",
        "folds",
        "unscored",
        "on_kept_rows",
        "scheme",
    ]
    assert [list(row) for row in result["predictions"]] == [["row", "prediction", "low", "high", "note"]]


def test_keys_of_findings_and_of_the_score_on_kept_rows(json_cli, cases):
    result = json_cli("fit", cases / "messy.xlsx", "--target", "Sales", "--set-aside", "10")
    assert {tuple(finding) for finding in result["findings"]} == {
        ("code", "severity", "columns", "rows", "title", "message", "handled", "fixes")
    }
    assert list(result["cross_validation"]["on_kept_rows"]) == list(result["cross_validation"])


def test_skipped_checks_are_null(json_cli):
    result = json_cli("fit", "data/houses.csv", "--target", "price", "--no-checks")
    assert [result[key] for key in ("verdict", "cross_validation", "findings", "predictions")] == [
        None,
        None,
        None,
        [],
    ]


def test_a_grouped_fit_names_its_methods_and_ranks_its_inputs(cli, json_cli, tmp_path):
    generate_grouped_data(0).to_csv(path := tmp_path / "visits.csv", index=False)
    result = json_cli("fit", path, "--target", "y")
    assert list(result["uncertainty"].items())[:3] == [
        ("dependence", "groups"),
        ("dependence_column", "patient_id"),
        ("error_method", "cluster_jackknife"),
    ]
    assert 0.85 < result["uncertainty"]["coverage"] <= 1
    assert [group["inputs"] for group in result["importance"]] == [["a"], ["b"]]
    text = cli("fit", path, "--target", "y").stdout
    for expected in ("For a new patient_id", "cluster jackknife", "interval covered", "a matters most"):
        assert expected in text
