"""The production settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="deftdeck-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["DEFTDECK_DATA_DIR"] = _folder
for _name in ("ALLOWED_HOSTS", "HTTPS", "PROXY", "PUBLIC_URL"):
    os.environ.pop(f"DEFTDECK_{_name}", None)

from therapy.config.settings import *  # noqa: E402, F403
from therapy.config.settings import DATABASES  # noqa: E402

ALLOWED_HOSTS = ["*"]
WHITENOISE_MAX_AGE = 600  # each test has a browser of its own, which need not ask twice
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A job is done before the request that starts it is answered.
TASKS = {"default": {"BACKEND": "django_tasks.backends.immediate.ImmediateBackend"}}

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # On disk, so that the browser tests' server threads each get a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
