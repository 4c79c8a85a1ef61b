"""Opens a data folder as any command does, and prints what its users would find there."""

import contextlib
import hashlib
import io
import json
import sys

from therapy import cli
from therapy.cli.startup import open_database

PASSPHRASE = "a stored release"


def facts(folder, until, mark=""):
    """`mark` is one that `verify` printed when the folder was made."""
    from tests.backup.contents import tables_in, take
    from therapy.accounts import demo
    from therapy.accounts.models import User
    from therapy.clients.models import Client
    from therapy.play.models import SavedGame
    from therapy.play.queries import engine_of
    from therapy.reports.models import ReportVersion

    def run(*arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            code = cli.main([*map(str, arguments), "--json", "--data-dir", str(folder)])
        assert code == 0, output.getvalue()
        return json.loads(output.getvalue())

    def progress(client):
        figures = run("progress", "--client", client.pk, "--from", "2000-01-01", "--to", until)
        return {"client": figures["client"], "goals": figures["goals"]}

    return {
        "tables": tables_in(take()),
        "mark": run("verify", *(["--head", mark] if mark else []))["head"],
        "signs_in": User.objects.get(username="demo").check_password(demo.PASSWORD),
        "progress": {str(client.pk): progress(client) for client in Client.objects.all()},
        "games": {str(each.pk): engine_of(each).version for each in SavedGame.objects.all()},
        "reports": {
            str(each.pk): hashlib.sha256(each.pdf).hexdigest()
            for each in ReportVersion.objects.all()
        },
    }


if __name__ == "__main__":
    open_database(sys.argv[1])
    print(json.dumps(facts(*sys.argv[1:])))
