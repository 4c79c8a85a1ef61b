import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections

from therapy.files import keep_temporary_files_in

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "therapy.config.settings")
application = get_wsgi_application()

keep_temporary_files_in(settings.DATA_DIR)

# These need the models, which exist only now.
import_module("therapy.config.shared_key").adopt()
import_module("therapy.backup.timing").start_scheduler()
connections.close_all()  # requests are answered on other threads

# Loaded now, so that the first tap does not wait for it and the collector never rescans it.
import_module("therapy.config.urls")
gc.freeze()
