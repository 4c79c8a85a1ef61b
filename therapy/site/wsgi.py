import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "therapy.site.settings")
application = get_wsgi_application()

# Loaded now, so that the first tap does not wait for it and the collector never rescans it.
import_module("therapy.site.urls")
gc.freeze()
