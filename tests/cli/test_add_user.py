from tests import build
from tests.commands import deftdeck


def test_a_user_is_added_once_and_every_refusal_names_its_cause(tmp_path):
    def add(name, data_dir=tmp_path, **variables):
        return deftdeck("add-user", name, "--role", "therapist", data_dir=data_dir, **variables)

    good = {"DEFTDECK_PASSWORD": build.PASSWORD}
    assert add("first", **good).stdout == "Added first as therapist.\n"
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "deftdeck.sqlite3").write_text("not a database " * 100)
    for done, cause in (
        (add("FIRST", **good), "taken"),
        (add("second", DEFTDECK_PASSWORD="short"), "too short"),
        (add("second"), "set DEFTDECK_PASSWORD"),
        (add("second", tmp_path / "secret-key", **good), "is a file"),
        (add("second", tmp_path / "broken", **good), "not a database"),
    ):
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr
        assert "Traceback" not in done.stderr
