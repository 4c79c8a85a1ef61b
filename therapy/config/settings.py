"""One set of production settings. The environment variables are listed in docs/security.md."""

import os
from pathlib import Path

from csp.constants import NONE, SELF

from therapy.config import data_folder, database, hosting

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates and seeds inside the package; a checkout keeps them at the top.
_BUNDLE = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

SEEDS_DIR = _BUNDLE / "seeds"
DATA_DIR = data_folder.locate()
data_folder.create(DATA_DIR)

DEBUG = False
SECRET_KEY = data_folder.secret_key(DATA_DIR)
DATABASES = {"default": database.configuration(DATA_DIR)}

HOSTING = hosting.from_environment(os.environ)
# Allowed hosts, trusted origins, secure cookies and HSTS.
globals().update(HOSTING.django_settings())
# A load balancer asks over plain http.
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]

INSTALLED_APPS = [
    "therapy",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "django_tasks_db",
    "template_partials",
]

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

MIDDLEWARE = [
    "therapy.config.proxy.forwarded",
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "therapy.config.middleware.StaticFiles",
    "csp.middleware.CSPMiddleware",
    "therapy.config.middleware.no_store",
    "therapy.config.middleware.known_methods",
    "therapy.config.middleware.StorageErrorMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "therapy.config.limits.LimitsMiddleware",
    "therapy.play.middleware.child_mode_lock",
    "therapy.accounts.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "therapy.config.middleware.clinic_time",
    "therapy.accounts.middleware.IdleLockMiddleware",
    "therapy.accounts.middleware.FirstStepsMiddleware",
    "therapy.audit.middleware.RecordRefusalsMiddleware",
]

ROOT_URLCONF = "therapy.config.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_BUNDLE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "therapy.clients.namesakes",
                "therapy.accounts.form_owner",
                "therapy.accounts.sign_ins",
            ],
        },
    }
]
FORM_RENDERER = "therapy.accounts.fields.FormRenderer"

AUTH_USER_MODEL = "therapy.User"
AUTHENTICATION_BACKENDS = ["therapy.accounts.sign_ins.ClinicBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "today"
SESSION_ENGINE = "therapy.accounts.sign_in_store"
# Browsers share cookies between ports, so with the same names the demo would sign her out of her
# records. They can share the CSRF cookie, which pages read afresh for each request.
_OF_DEMO = "_demo" if "DEFTDECK_INTERNAL_DEMO" in os.environ else ""  # set by `serve --demo`
SESSION_COOKIE_NAME, IDLE_COOKIE_NAME = f"sessionid{_OF_DEMO}", f"deftdeck_active{_OF_DEMO}"
SESSION_COOKIE_AGE = 12 * 60 * 60
# Messages name children, so they stay on the server and not in a cookie.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_FAILURE_VIEW = "therapy.config.errors.stale_form"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],
        "connect-src": [SELF],
        "manifest-src": [SELF],
        "worker-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

# `limits` holds each route to its own size first. An upload never goes to a temporary file.
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = 51 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 20

LANGUAGE_CODE = "en-us"
# With no LocaleMiddleware, pages are in English whatever a browser asks for. What is meant for a
# child or a family is rendered under `translation.override(client.language)`.
USE_I18N = True
TIME_ZONE = "UTC"
USE_TZ = True
FORMAT_MODULE_PATH = "therapy.config.formats"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False
# File names carry no hash, so browsers must ask whether theirs is still current.
WHITENOISE_MAX_AGE = 0

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "therapy.config.logs.PrivateFormatter"}},
    "handlers": {"terminal": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "_granian": {"handlers": ["terminal"], "level": "ERROR", "propagate": False},
    },
}
